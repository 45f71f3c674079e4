// The part of `lines/contour.wgsl` for lines that lie exactly on the mesh: its own edges, and the cuts of clip planes.

// Four positions for each edge: its ends, and then the far corners of the triangles beside it.
@group(0) @binding(14) var edges: texture_2d<f32>;

// Returns an edge's depth tolerance, in pixels. An edge lies on its surface, so a probed depth can be nearer only
// because of the slope along the edge or, in a valley, of the two triangles. `along` and `to_eye` are unit vectors.
fn edge_tolerance(along: vec3f, to_eye: vec3f, left: vec3f, right: vec3f) -> f32 {
    const MOST = 10.0;
    const STEEPEST_GROUND = 2.0;
    let sideways = cross(along, to_eye);
    let sine = max(length(sideways), 1e-6);
    let outward = cross(sideways, along) / sine;
    let across = vec2f(dot(left, sideways), dot(right, sideways));
    let slopes = vec2f(dot(left, outward), dot(right, outward)) / max(abs(across), vec2f(1e-30));
    // An edge with both triangles on one side may stand on another surface, which is then the valley's other side.
    let standing = min(max(slopes.x, slopes.y), STEEPEST_GROUND);
    let valley = max(select(standing, min(slopes.x, slopes.y), (across.x < 0.0) != (across.y < 0.0)), 0.0);
    return min(0.5 + 0.6 * abs(dot(along, to_eye)) / sine + 1.3 * valley, MOST);
}

// Whether an edge has both its triangles on one side, as seen from a point just beside the eye. From the eye itself,
// triangles are often exactly edge-on, and rounding would have their edges disagree.
fn turns_away(start: vec3f, along: vec3f, left: vec3f, right: vec3f) -> bool {
    let nudge = vec3f(0.00031, 0.00057, 0.00043) * mix(1.0, search.diagonal, views.viewer.w);
    let sideways = cross(along, normalize(towards_eye(start) + nudge));
    return (dot(left, sideways) < 0.0) == (dot(right, sideways) < 0.0);
}

fn edge_corner(entry: u32) -> vec3f {
    return placed(search, textureLoad(edges, table_place(entry), 0));
}

@compute @workgroup_size(GROUP_SIZE)
fn trace_edges(@builtin(global_invocation_id) id: vec3u) {
    let edge = thread_index(id);
    if edge >= search.edge_count {
        return;
    }
    let a = edge_corner(4u * edge);
    let b = edge_corner(4u * edge + 1u);
    let left = edge_corner(4u * edge + 2u) - a;
    let right = edge_corner(4u * edge + 3u) - a;
    if edge < search.fold_count && !turns_away(a, normalize(b - a), left, right) {
        return;
    }
    emit_on_surface(a, b, left, right);
}

// `left` and `right` lead from the line's start into the surface on each side of it.
fn emit_on_surface(start: vec3f, end: vec3f, left: vec3f, right: vec3f) {
    let tracer = load_tracer();
    let clip_from_world = tracer.view.clip_from_world;
    let farthest = max((clip_from_world * vec4f(start, 1.0)).w, (clip_from_world * vec4f(end, 1.0)).w);
    let pixel = 2.0 * length(tracer.view.up) * farthest / tracer.size.y;
    let along = (end - start) / max(distance(start, end), 1e-30);
    emit(tracer, start, end, pixel * edge_tolerance(along, normalize(towards_eye(0.5 * (start + end))), left, right));
}

// The borders that clip planes make: a thread for each triangle.
@compute @workgroup_size(GROUP_SIZE)
fn trace_cuts(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) >= search.cluster_count * CLUSTER_SIZE {
        return;
    }
    let points = corner_entries(positions, vertex_scale(), corners_of(thread_index(id)));
    let corners = mat3x3f(placed(search, points[0]), placed(search, points[1]), placed(search, points[2]));
    // Just inside each plane, so that it does not cut its own line away.
    let inset = 1e-5 * search.diagonal;
    var crossed = 0u;
    for (var i = 0u; i < CLIP_PLANES; i++) {
        let is_cut = clips.planes[i].xyz * corners + clips.planes[i].w + inset >= vec3f(0.0);
        crossed |= u32(any(is_cut) && !all(is_cut)) << i;
    }
    for (; crossed != 0u; crossed &= crossed - 1u) {
        let plane = clips.planes[firstTrailingBit(crossed)];
        let heights = plane.xyz * corners + plane.w + inset;
        let ends = zero_line(vec4f(corners[0], heights.x), vec4f(corners[1], heights.y), vec4f(corners[2], heights.z));
        emit_on_surface(ends[0], ends[1], -plane.xyz, -plane.xyz);
    }
}
