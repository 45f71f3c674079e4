// Finds a mesh's lines: where N·V changes sign on a triangle, and its creases and borders. Clusters that are out of
// view, or whose normals rule a contour out, are skipped. Triangles that hold a contour are compacted into a list
// before tracing, so that no thread waits idle beside one that traces.

struct ContourUniforms {
    world_from_mesh: mat4x4f,
    normal_from_mesh: mat4x4f,
    // The four frustum planes of the scissor, facing in, in the mesh's own space.
    sides: mat4x4f,
    // V at a position p is p·w − xyz, in the mesh's own space: an eye, or with w = 0 the reverse of a direction.
    source: vec4f,
    cluster_count: u32,
    edge_count: u32,
    // The first `fold_count` edges are drawn only where they are silhouettes.
    fold_count: u32,
    view: u32,
    // The length of the mesh's diagonal, in world units.
    diagonal: f32,
}

@group(0) @binding(10) var<uniform> search: ContourUniforms;
@group(0) @binding(11) var depth: texture_2d<f32>;
@group(0) @binding(15) var<storage, read_write> marked: WorkList;
@group(0) @binding(16) var<storage, read_write> clusters: WorkList;
@group(0) @binding(17) var<storage, read_write> groups: WorkGroups;
// Each vertex's tangent plane: the normal N in xyz, and N·position in w.
@group(0) @binding(18) var planes: texture_2d<f32>;
// Each cluster's normal cone: the axis in xyz, and the sine of the half-angle in w.
@group(0) @binding(19) var cones: texture_2d<f32>;

override CULLING = true;
// Whether to cull the segments that the surfaces in `depth` hide.
override HIDING = false;

const RUN = 32u;
const RUNS_PER_CLUSTER = CLUSTER_SIZE / RUN;
const TRACED_PER_THREAD = 8u;

@compute @workgroup_size(GROUP_SIZE)
fn list_clusters(@builtin(global_invocation_id) id: vec3u) {
    let cluster = thread_index(id);
    if cluster >= search.cluster_count {
        return;
    }
    let box = box_of(cluster);
    let cone = textureLoad(cones, table_place(cluster), 0);
    let view = box.center * search.source.w - search.source.xyz;
    let may_turn = abs(dot(cone.xyz, view)) <= cone.w * length(view) + length(box.half) * search.source.w;
    let sides = transpose(search.sides);
    let reach = abs(sides[0]) * box.half.x + abs(sides[1]) * box.half.y + abs(sides[2]) * box.half.z;
    if !CULLING || (may_turn && all(sides * vec4f(box.center, 1.0) + reach >= vec4f(0.0))) {
        clusters.items[atomicAdd(&clusters.count, 1u)] = cluster;
    }
}

@compute @workgroup_size(1)
fn count_runs() {
    groups = groups_for(atomicLoad(&clusters.count) * RUNS_PER_CLUSTER);
    // The meshes of a pass share this list, so each mesh resets it.
    atomicStore(&marked.count, 0u);
}

// N·V at a triangle's corners.
fn facing(source: vec4f, corner_planes: mat3x4f) -> vec3f {
    let terms = vec4f(-source.xyz, source.w);
    return vec3f(dot(corner_planes[0], terms), dot(corner_planes[1], terms), dot(corner_planes[2], terms));
}

// Each thread tests a run of triangles for a sign change, with a bit for each, and then lists those that have one.
@compute @workgroup_size(GROUP_SIZE)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread / RUNS_PER_CLUSTER >= atomicLoad(&clusters.count) {
        return;
    }
    let first = clusters.items[thread / RUNS_PER_CLUSTER] * CLUSTER_SIZE + thread % RUNS_PER_CLUSTER * RUN;
    let source = search.source;
    let scale = vertex_scale();
    var bits = 0u;
    var triangle = first;
    loop {
        let positive = facing(source, corner_entries(planes, scale, corners_of(triangle))) >= vec3f(0.0);
        bits |= u32(any(positive) && !all(positive)) << (triangle % RUN);
        triangle++;
        if triangle % RUN == 0u {
            break;
        }
    }
    if bits == 0u {
        return;
    }
    var slot = atomicAdd(&marked.count, countOneBits(bits));
    loop {
        marked.items[slot] = first + firstTrailingBit(bits);
        slot++;
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
}

@compute @workgroup_size(1)
fn count_marked() {
    groups = groups_for((atomicLoad(&marked.count) + TRACED_PER_THREAD - 1u) / TRACED_PER_THREAD);
}

// Copies of the uniforms, which Mesa would read afresh in each iteration of a loop.
struct Tracer {
    params: ContourUniforms,
    view: View,
    size: vec2f,
    depth_size: vec2f,
    scale: vec2f,
    capacity: u32,
}

fn load_tracer() -> Tracer {
    return Tracer(search, views.each[0], views.size, vec2f(textureDimensions(depth)), vertex_scale(), arrayLength(&segments));
}

// Whether every depth that `lines/stroke.wgsl` could test the segment against is nearer than the whole segment.
fn is_hidden(tracer: Tracer, segment: Segment) -> bool {
    const WIDEST = 12.0;
    let clip_from_world = tracer.view.clip_from_world;
    let clips = clip_from_world * mat2x4f(vec4f(segment.start, 1.0), vec4f(segment.end, 1.0));
    let pull = clip_from_world * vec4f(tracer.view.forward * segment.tolerance, 0.0);
    let pulled = mat2x4f(clips[0] - pull, clips[1] - pull);
    let nearest = max(pulled[0].z / pulled[0].w, pulled[1].z / pulled[1].w) * 1.00001;
    let a = (clips[0].xy / clips[0].w * vec2f(0.5, -0.5) + 0.5) * tracer.depth_size;
    let b = (clips[1].xy / clips[1].w * vec2f(0.5, -0.5) + 0.5) * tracer.depth_size;
    let reach = (PROBE + 0.01) * tracer.depth_size / tracer.size;
    let low = floor(min(a, b) - reach);
    let squares = floor((floor(max(a, b) + reach) - low) * 0.5) + 1.0;
    var hidden = min(inside_near(pulled[0]), inside_near(pulled[1])) > 0.0 && all(squares <= vec2f(WIDEST));
    var square = vec2f(0.0);
    loop {
        let depths = textureGather(0, depth, nearest_sampler, (low + 2.0 * square + 1.0) / tracer.depth_size);
        hidden = hidden && min(min(depths.x, depths.y), min(depths.z, depths.w)) > nearest;
        square = select(vec2f(0.0, square.y + 1.0), vec2f(square.x + 1.0, square.y), square.x + 1.0 < squares.x);
        if !hidden || square.y >= squares.y {
            break;
        }
    }
    return hidden;
}

// Appends what the clip planes leave of a line.
fn emit(tracer: Tracer, start: vec3f, end: vec3f, tolerance: f32) {
    let kept = kept_part(start, end);
    let segment = Segment(start + (end - start) * kept.x, tracer.params.view, end + (start - end) * (1.0 - kept.y), tolerance);
    var is_drawn = kept.x <= kept.y;
    if HIDING {
        is_drawn &= !is_hidden(tracer, segment);
    }
    if is_drawn {
        append(segment, tracer.capacity);
    }
}

fn placed(params: ContourUniforms, position: vec4f) -> vec3f {
    return (params.world_from_mesh * vec4f(position.xyz, 1.0)).xyz;
}

// Returns a vertex's world position in xyz, and N·V for its unit normal in w.
fn measure(params: ContourUniforms, position: vec4f, plane: vec4f, n_dot_v: f32) -> vec4f {
    return vec4f(placed(params, position), n_dot_v / length((params.normal_from_mesh * vec4f(plane.xyz, 0.0)).xyz));
}

// A smooth contour strays behind the flat triangles around it by about their size. Slivers count for less, or a long
// beam would show through the wall before it.
fn contour_tolerance(diagonal: f32, a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let longest = max(distance(a, b), max(distance(b, c), distance(c, a)));
    let width = length(cross((b - a) / max(longest, 1e-30), c - a));
    return max(min(2.0 * longest, 0.02 * diagonal), min(3.0 * width, 0.25 * diagonal));
}

// Returns the point on an edge where w is zero. It interpolates from the positive end, so that both triangles on the
// edge find the same point.
fn crossing(p: vec4f, q: vec4f) -> vec3f {
    let a = select(q, p, p.w >= 0.0);
    let b = select(p, q, p.w >= 0.0);
    return a.xyz + saturate(a.w / max(a.w - b.w, 1e-36)) * (b.xyz - a.xyz);
}

// The ends of the line along which w is zero, on a triangle whose corners have both signs.
fn zero_line(a: vec4f, b: vec4f, c: vec4f) -> mat2x3f {
    let on_ab = (a.w >= 0.0) != (b.w >= 0.0);
    let on_bc = (b.w >= 0.0) != (c.w >= 0.0);
    return mat2x3f(crossing(a, select(c, b, on_ab)), crossing(c, select(a, b, on_bc)));
}

@compute @workgroup_size(GROUP_SIZE)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    var entry = thread_index(id) * TRACED_PER_THREAD;
    let end = min(entry + TRACED_PER_THREAD, atomicLoad(&marked.count));
    if entry >= end {
        return;
    }
    let tracer = load_tracer();
    let params = tracer.params;
    loop {
        let corners = corners_of(marked.items[entry]);
        let points = corner_entries(positions, tracer.scale, corners);
        let corner_planes = corner_entries(planes, tracer.scale, corners);
        let n_dot_v = facing(params.source, corner_planes);
        let a = measure(params, points[0], corner_planes[0], n_dot_v.x);
        let b = measure(params, points[1], corner_planes[1], n_dot_v.y);
        let c = measure(params, points[2], corner_planes[2], n_dot_v.z);
        let ends = zero_line(a, b, c);
        emit(tracer, ends[0], ends[1], contour_tolerance(params.diagonal, a.xyz, b.xyz, c.xyz));
        entry++;
        if entry >= end {
            break;
        }
    }
}
