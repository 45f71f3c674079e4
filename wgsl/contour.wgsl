// Finds where N·V changes sign on each triangle. Clusters whose normals rule that out are skipped. A thread marks a run
// of 32 triangles, one bit each, and then writes their segments. Their order in the buffer varies, but the picture
// does not, since lines keep the greatest coverage.

struct Search {
    world_from_mesh: mat4x4f,
    normal_from_mesh: mat4x4f,
    // V at a position p is p·w − xyz, in the mesh's own space: an eye, or with w = 0 the reverse of a direction.
    source: vec4f,
    cluster_count: u32,
    capacity: u32,
    view: u32,
    // Across the whole mesh, in the world's units.
    diagonal: f32,
}

// The arguments of the indirect draw, and then what the CPU checks for overflow.
struct Tally {
    vertices: u32,
    instances: u32,
    first_vertex: u32,
    first_instance: u32,
    found: atomic<u32>,
}

@group(0) @binding(10) var<uniform> search: Search;
@group(0) @binding(11) var depth: texture_2d<f32>;
@group(0) @binding(14) var<storage, read_write> tally: Tally;
@group(0) @binding(15) var<storage, read_write> segments: array<Segment>;
@group(0) @binding(16) var<storage, read_write> clusters: WorkList;
@group(0) @binding(17) var<storage, read_write> groups: WorkGroups;
// Each vertex's normal, with its product with the position in w.
@group(0) @binding(18) var planes: texture_2d<f32>;
// An axis for each cluster, and in w the sine of its normals' widest angle from that.
@group(0) @binding(19) var cones: texture_2d<f32>;

override CULLING = true;
// Segments that the surfaces in `depth` hide are left out.
override HIDING = false;

const RUN = 32u;
const RUNS_PER_CLUSTER = CLUSTER_SIZE / RUN;

@compute @workgroup_size(GROUP_SIZE)
fn list_clusters(@builtin(global_invocation_id) id: vec3u) {
    let cluster = thread_index(id);
    if cluster >= search.cluster_count {
        return;
    }
    let box = box_of(cluster);
    let cone = textureLoad(cones, table_place(cluster), 0);
    let view = box.center * search.source.w - search.source.xyz;
    if !CULLING || abs(dot(cone.xyz, view)) <= cone.w * length(view) + length(box.half) * search.source.w {
        clusters.items[atomicAdd(&clusters.count, 1u)] = cluster;
    }
}

@compute @workgroup_size(1)
fn count_runs() {
    groups = groups_for(atomicLoad(&clusters.count) * RUNS_PER_CLUSTER);
}

// N·V at a triangle's corners.
fn facing(source: vec4f, corner_planes: mat3x4f) -> vec3f {
    let terms = vec4f(-source.xyz, source.w);
    return vec3f(dot(corner_planes[0], terms), dot(corner_planes[1], terms), dot(corner_planes[2], terms));
}

fn mark(source: vec4f, scale: vec2f, run: u32) -> u32 {
    var bits = 0u;
    var triangle = run * RUN;
    loop {
        let positive = facing(source, corner_entries(planes, scale, corners_of(triangle))) >= vec3f(0.0);
        bits |= u32(any(positive) && !all(positive)) << (triangle % RUN);
        triangle++;
        if triangle % RUN == 0u {
            break;
        }
    }
    return bits;
}

// A vertex in world space, with N·V for its unit normal there in w.
fn measure(own: Search, position: vec4f, plane: vec4f, n_dot_v: f32) -> vec4f {
    let stretch = length((own.normal_from_mesh * vec4f(plane.xyz, 0.0)).xyz);
    return vec4f((own.world_from_mesh * vec4f(position.xyz, 1.0)).xyz, n_dot_v / stretch);
}

// A smooth contour strays behind the flat triangles around it by about their size. Slivers count for less, or a long
// beam would show through the wall before it.
fn tolerance(diagonal: f32, a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let longest = max(distance(a, b), max(distance(b, c), distance(c, a)));
    let width = length(cross((b - a) / max(longest, 1e-30), c - a));
    return max(min(2.0 * longest, 0.02 * diagonal), min(3.0 * width, 0.25 * diagonal));
}

// Always from the positive end, so that both triangles on an edge find the same point.
fn crossing(p: vec4f, q: vec4f) -> vec3f {
    let a = select(q, p, p.w >= 0.0);
    let b = select(p, q, p.w >= 0.0);
    return a.xyz + saturate(a.w / max(a.w - b.w, 1e-36)) * (b.xyz - a.xyz);
}

// Whether every depth that `lines.wgsl` could test the segment against is nearer than all of it.
fn is_hidden(view: View, size: vec2f, depth_size: vec2f, segment: Segment) -> bool {
    const WIDEST = 12.0;
    let clips = view.clip_from_world * mat2x4f(vec4f(segment.start, 1.0), vec4f(segment.end, 1.0));
    let pull = view.clip_from_world * vec4f(view.forward * segment.tolerance, 0.0);
    let pulled = mat2x4f(clips[0] - pull, clips[1] - pull);
    let nearest = max(pulled[0].z / pulled[0].w, pulled[1].z / pulled[1].w) * 1.00001;
    let a = (clips[0].xy / clips[0].w * vec2f(0.5, -0.5) + 0.5) * depth_size;
    let b = (clips[1].xy / clips[1].w * vec2f(0.5, -0.5) + 0.5) * depth_size;
    let reach = 0.76 * depth_size / size;
    let low = floor(min(a, b) - reach);
    let squares = floor((floor(max(a, b) + reach) - low) * 0.5) + 1.0;
    var hidden = min(inside_near(pulled[0]), inside_near(pulled[1])) > 0.0 && all(squares <= vec2f(WIDEST));
    var square = vec2f(0.0);
    loop {
        let depths = textureGather(0, depth, nearest_sampler, (low + 2.0 * square + 1.0) / depth_size);
        hidden = hidden && min(min(depths.x, depths.y), min(depths.z, depths.w)) > nearest;
        square = select(vec2f(0.0, square.y + 1.0), vec2f(square.x + 1.0, square.y), square.x + 1.0 < squares.x);
        if !hidden || square.y >= squares.y {
            break;
        }
    }
    return hidden;
}

fn segment_of(own: Search, scale: vec2f, triangle: u32) -> Segment {
    let corners = corners_of(triangle);
    let points = corner_entries(positions, scale, corners);
    let corner_planes = corner_entries(planes, scale, corners);
    let n_dot_v = facing(own.source, corner_planes);
    let a = measure(own, points[0], corner_planes[0], n_dot_v.x);
    let b = measure(own, points[1], corner_planes[1], n_dot_v.y);
    let c = measure(own, points[2], corner_planes[2], n_dot_v.z);
    let start = select(crossing(c, a), crossing(a, b), (a.w >= 0.0) != (b.w >= 0.0));
    let end = select(crossing(c, a), crossing(b, c), (b.w >= 0.0) != (c.w >= 0.0));
    let kept = kept_part(start, end);
    let view = select(NO_VIEW, own.view, kept.x <= kept.y);
    return Segment(start + (end - start) * kept.x, view, end + (start - end) * (1.0 - kept.y), tolerance(own.diagonal, a.xyz, b.xyz, c.xyz));
}

// Uniforms are copied before the loop, where Mesa would read them afresh.
@compute @workgroup_size(GROUP_SIZE)
fn find(@builtin(global_invocation_id) id: vec3u) {
    let thread = thread_index(id);
    if thread / RUNS_PER_CLUSTER >= atomicLoad(&clusters.count) {
        return;
    }
    let run = clusters.items[thread / RUNS_PER_CLUSTER] * RUNS_PER_CLUSTER + thread % RUNS_PER_CLUSTER;
    let own = search;
    let view = views.each[0];
    let sizes = vec4f(views.size, vec2f(textureDimensions(depth)));
    let scale = vertex_scale();
    var bits = mark(own.source, scale, run);
    if bits == 0u {
        return;
    }
    loop {
        let segment = segment_of(own, scale, run * RUN + firstTrailingBit(bits));
        if segment.view != NO_VIEW && !(HIDING && is_hidden(view, sizes.xy, sizes.zw, segment)) {
            segments[min(atomicAdd(&tally.found, 1u), own.capacity - 1u)] = segment;
        }
        bits &= bits - 1u;
        if bits == 0u {
            break;
        }
    }
}

@compute @workgroup_size(1)
fn count_segments() {
    tally.vertices = 4u;
    tally.instances = min(atomicLoad(&tally.found), search.capacity);
}
