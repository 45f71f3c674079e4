// Shades, once each, the pixels of the visibility buffer that belong to one mesh.

// Each vertex's normal, with its packed RGB colour as a whole number in w.
@group(0) @binding(12) var normals: texture_2d<f32>;
@group(0) @binding(13) var uvs: texture_2d<f32>;
@group(0) @binding(14) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(15) var depths: texture_storage_2d<r32float, write>;

// A thread goes down a column of this many pixels.
const COLUMN = 32.0;

override TEXTURED = false;
override KEEPS_DEPTH = false;
// Whether `picture` is resolved, with one texel for each square of four samples.
override RESOLVES = false;

// Copies of the uniforms, which Mesa would read afresh for every pixel, and the thread's place.
struct Walk {
    params: ScanUniforms,
    surface: Surface,
    scale: vec2f,
    pixel: vec2f,
    end: f32,
}

var<private> walk: Walk;

// Starts the thread one step above its column, and returns whether the column is in range. A pixel is `side` samples
// wide.
fn begin(group: vec3u, thread: u32, side: f32) -> bool {
    // Workgroups run down the picture first. A software driver gives each core a block of them, and the load is more
    // often balanced between left and right than between top and bottom.
    let top = conversion.low + side * vec2f(f32(group.y * GROUP_SIZE + thread), f32(group.x) * COLUMN);
    walk = Walk(conversion, load_surface(), vertex_scale(), top - vec2f(0.0, side), min(top.y + side * COLUMN, conversion.high.y));
    return top.x < conversion.high.x;
}

// Returns perspective-correct barycentric weights, which hold even for a triangle that reaches behind the eye. `clips`
// has a column for each of x, y, z and w.
fn barycentric(clips: mat4x3f, pixel: vec2f) -> vec3f {
    let ndc = pixel * (vec2f(1.0, -1.0) / walk.params.half_size) + vec2f(-1.0, 1.0);
    let areas = cross(clips[0] - ndc.x * clips[3], clips[1] - ndc.y * clips[3]);
    let sum = areas.x + areas.y + areas.z;
    return select(vec3f(1.0 / 3.0), areas * (1.0 / sum), sum != 0.0);
}

// The neighbouring pixels may be another triangle's, so the UV derivatives come from this triangle's plane.
fn texel_at(corners: vec3u, clips: mat4x3f, pixel: vec2f, step: f32) -> vec3f {
    let corner_uvs = corner_entries(uvs, walk.scale, corners);
    let weights = barycentric(clips, pixel);
    let across = corner_uvs * (barycentric(clips, pixel + vec2f(step, 0.0)) - weights);
    let down = corner_uvs * (barycentric(clips, pixel + vec2f(0.0, step)) - weights);
    return textureSampleGrad(color_texture, color_sampler, (corner_uvs * weights).xy, across.xy, down.xy).rgb;
}

// Shades a triangle at a point that stands for `step` pixels each way.
fn color_at(corners: vec3u, pixel: vec2f, step: f32) -> vec4f {
    let points = corner_entries(positions, walk.scale, corners);
    let shading = corner_entries(normals, walk.scale, corners);
    let matrix = walk.params.clip_from_mesh;
    let clips = transpose(
        mat3x4f(
            matrix * vec4f(points[0].xyz, 1.0), matrix * vec4f(points[1].xyz, 1.0), matrix * vec4f(points[2].xyz, 1.0)
        )
    );
    // The point can lie just outside the triangle, through snapping or as the mean of several triangles' samples.
    let inside = max(barycentric(clips, pixel), vec3f(1e-20));
    let weights = inside * (1.0 / (inside.x + inside.y + inside.z));
    let colors = mat3x4f(unpack4x8unorm(u32(shading[0].w)), unpack4x8unorm(u32(shading[1].w)), unpack4x8unorm(u32(shading[2].w)));
    var texel = vec3f(1.0);
    if TEXTURED {
        texel = texel_at(corners, clips, pixel, step);
    }
    let instance = walk.surface.instance;
    return shade_surface(
        walk.surface, place(instance, (points * weights).xyz), orient(instance, (shading * weights).xyz),
        (colors * weights).rgb, texel
    );
}

// The triangle and the depth at `walk.pixel`.
var<private> winner: vec2u;

// Moves down to this mesh's next pixel. Returns false at the end of the column.
fn advance() -> bool {
    loop {
        walk.pixel.y += 1.0;
        let pixel = vec2f(walk.pixel.x, min(walk.pixel.y, walk.end - 1.0));
        let entry = textureLoad(z_copy, vec2i(pixel - walk.params.origin), 0);
        winner = vec2u(walk.params.first_key - entry.x, entry.y);
        if winner.x < walk.params.cluster_count * CLUSTER_SIZE || walk.pixel.y >= walk.end {
            break;
        }
    }
    return walk.pixel.y < walk.end;
}

@compute @workgroup_size(GROUP_SIZE)
fn shade(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !begin(group, thread, 1.0) || !advance() {
        return;
    }
    loop {
        textureStore(picture, vec2i(walk.pixel), color_at(corners_of(winner.x), walk.pixel + 0.5, 1.0));
        if KEEPS_DEPTH {
            textureStore(depths, vec2i(walk.pixel), vec4f(bitcast<f32>(winner.y)));
        }
        if !advance() {
            break;
        }
    }
}

// The four samples from `walk.pixel`, in the order of `textureGather`.
struct Square {
    triangles: vec4u,
    // 1 for each sample that is this mesh's and has yet to be shaded.
    pending: vec4f,
    sum: vec4f,
}

const SAMPLE_X = vec4f(0.0, 1.0, 1.0, 0.0);
const SAMPLE_Y = vec4f(1.0, 1.0, 0.0, 0.0);

var<private> square: Square;

// The texture coordinates at which to gather the square's keys and depths.
fn gather_place(z_scale: vec2f) -> vec2f {
    return (walk.pixel - walk.params.origin + 1.0) * z_scale;
}

// Moves down to the next square with pending samples, unless this one has any. Returns false at the column's end.
fn advance_by_squares(z_scale: vec2f) -> bool {
    loop {
        let moves = all(square.pending == vec4f(0.0));
        walk.pixel.y += select(0.0, 2.0, moves);
        square.triangles = walk.params.first_key - textureGather(0, z_copy, nearest_sampler, gather_place(z_scale));
        let is_this_mesh = vec4f(square.triangles < vec4u(walk.params.cluster_count * CLUSTER_SIZE));
        square.pending = select(square.pending, is_this_mesh, moves);
        square.sum = select(square.sum, walk.params.background, moves);
        if any(square.pending != vec4f(0.0)) || walk.pixel.y >= walk.end {
            break;
        }
    }
    return walk.pixel.y < walk.end;
}

fn touches(corners: vec3u, other: vec3u) -> bool {
    return any(corners == other) || any(corners == other.yzx) || any(corners == other.zxy);
}

fn store_sample(offset: vec2f, is_shaded: bool, color: vec4f, depth: u32) {
    if is_shaded {
        if !RESOLVES {
            textureStore(picture, vec2i(walk.pixel + offset), color);
        }
        if KEEPS_DEPTH {
            textureStore(depths, vec2i(walk.pixel + offset), vec4f(bitcast<f32>(depth)));
        }
    }
}

// Each iteration shades one sample, and reuses the colour for the samples whose triangles share a vertex with its
// triangle. The two sides of a crease share no vertex.
@compute @workgroup_size(GROUP_SIZE)
fn shade_squares(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let z_scale = 1.0 / vec2f(textureDimensions(z_copy));
    if !begin(group, thread, 2.0) || !advance_by_squares(z_scale) {
        return;
    }
    loop {
        let is_pending = square.pending != vec4f(0.0);
        let triangles = select(vec4u(0u), square.triangles, is_pending);
        let a = corners_of(triangles.x);
        let b = corners_of(triangles.y);
        let c = corners_of(triangles.z);
        let d = corners_of(triangles.w);
        let corners = select(select(select(d, c, is_pending.z), b, is_pending.y), a, is_pending.x);
        let shaded = square.pending * vec4f(vec4(touches(corners, a), touches(corners, b), touches(corners, c), touches(corners, d)));
        let count = shaded.x + shaded.y + shaded.z + shaded.w;
        let middle = vec2f(dot(shaded, SAMPLE_X), dot(shaded, SAMPLE_Y)) / count;
        let color = color_at(corners, walk.pixel + 0.5 + middle, sqrt(count));
        square.pending -= shaded;
        square.sum += 0.25 * count * (color - walk.params.background);
        if RESOLVES {
            textureStore(picture, vec2i(walk.pixel * 0.5), square.sum);
        }
        var sample_depths = vec4u(0u);
        if KEEPS_DEPTH {
            sample_depths = textureGather(1, z_copy, nearest_sampler, gather_place(z_scale));
        }
        store_sample(vec2f(SAMPLE_X.x, SAMPLE_Y.x), shaded.x > 0.0, color, sample_depths.x);
        store_sample(vec2f(SAMPLE_X.y, SAMPLE_Y.y), shaded.y > 0.0, color, sample_depths.y);
        store_sample(vec2f(SAMPLE_X.z, SAMPLE_Y.z), shaded.z > 0.0, color, sample_depths.z);
        store_sample(vec2f(SAMPLE_X.w, SAMPLE_Y.w), shaded.w > 0.0, color, sample_depths.w);
        if !advance_by_squares(z_scale) {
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
