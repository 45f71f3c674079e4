// Declarations that the scan converter's passes share. The z-buffer is a visibility buffer. It covers a rectangle of
// the picture, and has two words for each pixel: the key of the nearest triangle, and that triangle's depth. Positive
// floats order as their bits do. It is written as a buffer, which has atomics, and read from a copy in a texture, which
// Mesa reads much faster.

struct ScanUniforms {
    clip_from_mesh: mat4x4f,
    // Half the picture's size, in pixels.
    half_size: vec2f,
    // The z-buffer's first pixel, and its size.
    origin: vec2f,
    extent: vec2f,
    // Triangle i has the key `first_key - i`, so the first triangle wins at equal depths. Key 0 means no triangle.
    first_key: u32,
    cluster_count: u32,
    // The pixels that this mesh may touch.
    low: vec2f,
    high: vec2f,
    // The colour of uncovered samples, for a pass that averages samples as it shades them.
    background: vec4f,
    // Device coordinates times xy, plus zw, are the tangents of the angles from the line of sight.
    tangents: vec4f,
    // The radii of a cloud's dots, in pixels, at clip w = 1.
    dot_radii: vec2f,
}

// Whether the mesh is a cloud of points.
override DOTS = false;

@group(0) @binding(10) var<uniform> conversion: ScanUniforms;
@group(0) @binding(16) var z_copy: texture_2d<u32>;
