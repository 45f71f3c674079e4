// The compute rasteriser, which scan-converts into the visibility buffer. A thread converts a small triangle alone; a
// large one gets a thread for each scan line. A cloud's points are triangles whose corners coincide, and are converted
// as dots. Clip planes are in device coordinates.

struct Round {
    // 0 if the round writes only depths, and 1 if it also writes keys.
    has_keys: u32,
    // 1 in the first round, which lists the large triangles.
    is_first: u32,
    // How many threads share a large triangle.
    large_threads: u32,
}

@group(0) @binding(12) var<uniform> this_round: Round;
@group(0) @binding(13) var<storage, read_write> clusters: WorkList;
@group(0) @binding(14) var<storage, read_write> large: WorkList;
@group(0) @binding(15) var<storage, read_write> groups: WorkGroups;

// A triangle up to this many pixels across is small.
const SMALL = 24.0;
const THREADS_PER_CLUSTER = 8u;

// A triangle in pixels, after the near plane has cut it to three or four corners.
struct Footprint {
    a: vec2f,
    b: vec2f,
    c: vec2f,
    d: vec2f,
    // The depth at `a`, and its change along x and y.
    depth: f32,
    slope: vec2f,
    // The pixels whose centres it may cover.
    low: vec2f,
    high: vec2f,
}

// Projects to pixels, snapped to 1/256 as the hardware does, so that both rasterisers cover the same pixel centres.
fn project(params: ScanUniforms, clip: vec4f) -> vec3f {
    let ndc = clip.xyz * (1.0 / clip.w);
    return vec3f(round((ndc.xy * vec2f(256.0, -256.0) + 256.0) * params.half_size) * (1.0 / 256.0), ndc.z);
}

fn footprint(params: ScanUniforms, a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> Footprint {
    // The diagonals span the polygon's plane even when two neighbouring corners coincide.
    let normal = cross(c - a, d - b);
    let low = max(ceil(min(min(a.xy, b.xy), min(c.xy, d.xy)) - 0.5), params.low);
    let high = min(ceil(max(max(a.xy, b.xy), max(c.xy, d.xy)) - 0.5), params.high);
    let is_seen = normal.z != 0.0 && all(low < high);
    return Footprint(a.xy, b.xy, c.xy, d.xy, a.z, -normal.xy / normal.z, low, select(low, high, is_seen));
}

fn clip_corners(params: ScanUniforms, scale: vec2f, triangle: u32) -> mat3x4f {
    let corners = corner_entries(positions, scale, corners_of(triangle));
    let matrix = params.clip_from_mesh;
    return mat3x4f(matrix * vec4f(corners[0].xyz, 1.0), matrix * vec4f(corners[1].xyz, 1.0), matrix * vec4f(corners[2].xyz, 1.0));
}

fn cut_footprint(params: ScanUniforms, corners: mat3x4f) -> Footprint {
    var a = corners[0];
    var b = corners[1];
    var c = corners[2];
    // Turn the corners until `a` is inside the near plane and, if any is outside, `c` is.
    for (var turn = 0; turn < 2; turn++) {
        if inside_near(a) < 0.0 || (inside_near(c) >= 0.0 && inside_near(b) < 0.0) {
            let first = a;
            a = b;
            b = c;
            c = first;
        }
    }
    var d = c;
    if inside_near(c) < 0.0 {
        d = cut_at_near(a, c);
        if inside_near(b) < 0.0 {
            b = cut_at_near(a, b);
            c = d;
        } else {
            c = cut_at_near(b, c);
        }
    }
    return footprint(params, project(params, a), project(params, b), project(params, c), project(params, d));
}

// A disc that faces the eye projects to an ellipse away from the line of sight. `b` holds the ellipse's radii.
fn dot_footprint(params: ScanUniforms, clip: vec4f) -> Footprint {
    let center = project(params, clip);
    // The tangents are clamped, or a dot beside the eye would stretch across the picture.
    let aside = min(abs(clip.xy / clip.w * params.tangents.xy + params.tangents.zw), vec2f(1.5));
    let radii = max(params.dot_radii / clip.w * sqrt(1.0 + aside * aside), vec2f(MIN_DOT_RADIUS));
    let low = max(ceil(center.xy - radii - 0.5), params.low);
    let high = min(ceil(center.xy + radii - 0.5), params.high);
    return Footprint(center.xy, radii, radii, radii, center.z, vec2f(0.0), low, select(low, high, all(low < high)));
}

// An edge is always taken from top to bottom, so that the two triangles that share it find the same crossings, and
// leave no crack.
fn edge(p: vec2f, q: vec2f) -> vec4f {
    return select(vec4f(q, p), vec4f(p, q), p.y < q.y);
}

// Widens a span to where an edge crosses the scan line.
fn widen(span: vec2f, edge: vec4f, y: f32) -> vec2f {
    let x = edge.x + (y - edge.y) * (edge.z - edge.x) / (edge.w - edge.y);
    return select(span, vec2f(min(span.x, x), max(span.y, x)), edge.y <= y && y < edge.w);
}

fn z_index(params: ScanUniforms, pixel: vec2f) -> u32 {
    let within = vec2i(pixel - params.origin);
    return u32(within.y * i32(params.extent.x) + within.x);
}

fn convert(params: ScanUniforms, key: u32, polygon: Footprint, has_four_corners: bool, first_row: f32, row_step: f32) {
    let edges = mat4x4f(
        edge(polygon.a, polygon.b), edge(polygon.b, polygon.c), edge(polygon.d, polygon.a), edge(polygon.c, polygon.d)
    );
    var row = polygon.low.y + first_row;
    var next = polygon.low.x;
    // One flat loop takes a pixel per iteration. A software driver runs eight threads in lockstep, and with a loop for
    // each scan line all would wait for the longest. The test is last, or Mesa would run one more iteration.
    loop {
        let y = row + 0.5;
        var span = widen(widen(widen(vec2f(1e30, -1e30), edges[0], y), edges[1], y), edges[2], y);
        span = select(span, widen(span, edges[3], y), has_four_corners);
        if DOTS {
            let height = (y - polygon.a.y) / polygon.b.y;
            span = polygon.a.x + vec2f(-1.0, 1.0) * polygon.b.x * sqrt(max(1.0 - height * height, 0.0));
        }
        let pixel = vec2f(max(ceil(span.x - 0.5), next), row);
        let left = select(0.0, min(ceil(span.y - 0.5), polygon.high.x) - pixel.x, row < polygon.high.y);
        next = select(polygon.low.x, pixel.x + 1.0, left > 1.0);
        row += select(row_step, 0.0, left > 1.0);
        let depth = clamp(polygon.depth + dot(polygon.slope, pixel + 0.5 - polygon.a), 1e-30, 1.0);
        if left > 0.0 && !is_cut_away(vec3f(((pixel + 0.5) / params.half_size - 1.0) * vec2f(1.0, -1.0), depth)) {
            plot(z_index(params, pixel), bitcast<u32>(depth), key);
        }
        if row >= polygon.high.y {
            break;
        }
    }
}

@compute @workgroup_size(1)
fn count_small() {
    groups = groups_for(atomicLoad(&clusters.count) * THREADS_PER_CLUSTER);
}

// Uniforms are copied before the loop, since Mesa would reread them inside it. No branch depends on uniforms alone, or
// Mesa 22 would recompile the shader at every dispatch.
@compute @workgroup_size(GROUP_SIZE)
fn convert_small(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread / THREADS_PER_CLUSTER >= atomicLoad(&clusters.count) {
        return;
    }
    let params = conversion;
    let round_params = this_round;
    let scale = vertex_scale();
    let first = clusters.items[thread / THREADS_PER_CLUSTER] * CLUSTER_SIZE;
    var triangle = first + thread % THREADS_PER_CLUSTER;
    loop {
        let corners = clip_corners(params, scale, triangle);
        let insides = vec3f(inside_near(corners[0]), inside_near(corners[1]), inside_near(corners[2])) >= vec3f(0.0);
        let c = project(params, corners[2]);
        var polygon = footprint(params, project(params, corners[0]), project(params, corners[1]), c, c);
        if DOTS {
            polygon = dot_footprint(params, corners[0]);
        }
        let is_small = all(insides) && all(polygon.high - polygon.low <= vec2f(SMALL));
        if u32(!is_small && any(insides)) * round_params.is_first != 0u {
            large.items[atomicAdd(&large.count, 1u)] = triangle;
        }
        polygon.low = select(vec2f(0.0), polygon.low, is_small);
        polygon.high = select(vec2f(0.0), polygon.high, is_small);
        convert(params, (params.first_key - triangle) * round_params.has_keys, polygon, false, 0.0, 1.0);
        triangle += THREADS_PER_CLUSTER;
        if triangle >= first + CLUSTER_SIZE {
            break;
        }
    }
}

@compute @workgroup_size(1)
fn count_large() {
    groups = groups_for(atomicLoad(&large.count) * this_round.large_threads);
}

@compute @workgroup_size(GROUP_SIZE)
fn convert_large(@builtin(global_invocation_id) id: vec3u) {
    let entry = thread_index(id) / this_round.large_threads;
    if entry < atomicLoad(&large.count) {
        let triangle = large.items[entry];
        let corners = clip_corners(conversion, vertex_scale(), triangle);
        var polygon = cut_footprint(conversion, corners);
        if DOTS {
            polygon = dot_footprint(conversion, corners[0]);
        }
        let key = (conversion.first_key - triangle) * this_round.has_keys;
        convert(conversion, key, polygon, true, f32(thread_index(id) % this_round.large_threads), f32(this_round.large_threads));
    }
}
