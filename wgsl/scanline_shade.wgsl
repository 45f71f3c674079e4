// Shades, once each, the pixels that one mesh has won in the scan converter's z-buffer.

// In w, the vertex's colour as a whole number.
@group(0) @binding(12) var normals: texture_2d<f32>;
@group(0) @binding(13) var uvs: texture_2d<f32>;
@group(0) @binding(14) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(15) var depths: texture_storage_2d<r32float, write>;

// A thread goes down a column of this many pixels.
const COLUMN = 32.0;

// Copies of the uniforms, which Mesa would read afresh for every pixel, and the thread's place.
struct Walk {
    own: Conversion,
    surface: Surface,
    scale: vec2f,
    pixel: vec2f,
    end: f32,
    // At `pixel`.
    triangle: u32,
    depth: f32,
}

var<private> walk: Walk;

// Moves down to the next pixel that is this mesh's, or past the end.
fn advance() -> bool {
    loop {
        walk.pixel.y += 1.0;
        let pixel = vec2f(walk.pixel.x, min(walk.pixel.y, walk.end - 1.0));
        let winner = textureLoad(z_copy, vec2i(pixel - walk.own.origin), 0);
        walk.triangle = walk.own.first_key - winner.x;
        walk.depth = bitcast<f32>(winner.y);
        if walk.triangle < walk.own.cluster_count * CLUSTER_SIZE || walk.pixel.y >= walk.end {
            break;
        }
    }
    return walk.pixel.y < walk.end;
}

fn begin(group: vec3u, thread: u32) -> bool {
    // Groups run down the picture first. A software driver gives each core a block of them, and a figure is more often
    // alike to left and right than above and below.
    let top = conversion.low + vec2f(f32(group.y * GROUP_SIZE + thread), f32(group.x) * COLUMN);
    walk = Walk(conversion, load_surface(), vertex_scale(), top - vec2f(0.0, 1.0), min(top.y + COLUMN, conversion.high.y), 0u, 0.0);
    if top.x >= conversion.high.x {
        return false;
    }
    return advance();
}

// Perspective-correct, and right for triangles that reach behind the eye: the weights that put the point on the ray.
// `clips` has a column for each of x, y, z and w.
fn barycentric(clips: mat4x3f, pixel: vec2f) -> vec3f {
    let ndc = (pixel + 0.5) * (vec2f(1.0, -1.0) / walk.own.half_size) + vec2f(-1.0, 1.0);
    let areas = cross(clips[0] - ndc.x * clips[3], clips[1] - ndc.y * clips[3]);
    let sum = areas.x + areas.y + areas.z;
    return select(vec3f(1.0 / 3.0), areas * (1.0 / sum), sum != 0.0);
}

struct Hit {
    corners: vec3u,
    clips: mat4x3f,
    weights: vec3f,
    position: vec3f,
    normal: vec3f,
    tint: vec3f,
}

fn find_hit() -> Hit {
    let corners = corners_of(walk.triangle);
    let points = corner_entries(positions, walk.scale, corners);
    let shading = corner_entries(normals, walk.scale, corners);
    let matrix = walk.own.clip_from_mesh;
    let clips = transpose(mat3x4f(matrix * vec4f(points[0].xyz, 1.0), matrix * vec4f(points[1].xyz, 1.0), matrix * vec4f(points[2].xyz, 1.0)));
    // Snapping can give a sliver a pixel that lies just outside it.
    let inside = max(barycentric(clips, walk.pixel), vec3f(1e-20));
    let weights = inside * (1.0 / (inside.x + inside.y + inside.z));
    let colors = mat3x4f(unpack4x8unorm(u32(shading[0].w)), unpack4x8unorm(u32(shading[1].w)), unpack4x8unorm(u32(shading[2].w)));
    let instance = walk.surface.instance;
    return Hit(corners, clips, weights, place(instance, (points * weights).xyz), orient(instance, (shading * weights).xyz), vertex_color((colors * weights).rgb));
}

// The neighbouring pixels may be another triangle's, so the mipmap is chosen from this one's own plane.
fn texel_at(hit: Hit) -> vec3f {
    let corner_uvs = corner_entries(uvs, walk.scale, hit.corners);
    let weights = barycentric(hit.clips, walk.pixel);
    let across = corner_uvs * (barycentric(hit.clips, walk.pixel + vec2f(1.0, 0.0)) - weights);
    let down = corner_uvs * (barycentric(hit.clips, walk.pixel + vec2f(0.0, 1.0)) - weights);
    return textureSampleGrad(paint, paint_sampler, (corner_uvs * weights).xy, across.xy, down.xy).rgb;
}

override TEXTURED = false;
override KEEPS_DEPTH = false;

@compute @workgroup_size(GROUP_SIZE)
fn shade(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !begin(group, thread) {
        return;
    }
    loop {
        let hit = find_hit();
        var tint = hit.tint;
        if TEXTURED {
            tint *= texel_at(hit);
        }
        textureStore(picture, vec2i(walk.pixel), shade_surface(walk.surface, hit.position, hit.normal, tint));
        if KEEPS_DEPTH {
            textureStore(depths, vec2i(walk.pixel), vec4f(walk.depth));
        }
        if !advance() {
            break;
        }
    }
}

// GL cannot always clear this format as an attachment.
@compute @workgroup_size(GROUP_SIZE)
fn clear_depths(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(depths);
    let end = min((id.y + 1u) * u32(COLUMN), size.y);
    for (var y = id.y * u32(COLUMN); y < end && id.x < size.x; y++) {
        textureStore(depths, vec2u(id.x, y), vec4f(0.0));
    }
}
