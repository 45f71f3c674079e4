// Finds where N·V changes sign on each triangle. Segments are marked, counted and then written in triangle order, so
// a frame is the same on every run. A thread takes a run of 32 triangles, one bit each.

struct Search {
    world_from_mesh: mat4x4f,
    normal_from_mesh: mat4x4f,
    // V at a position p is p·w − xyz, in the mesh's own space: an eye, or with w = 0 the reverse of a direction.
    source: vec4f,
    triangle_count: u32,
    first_run: u32,
    view: u32,
    // Across the whole mesh, in the world's units.
    diagonal: f32,
}

struct Totals {
    run_count: u32,
    capacity: u32,
}

// The arguments of the indirect draw, and then what the CPU checks for overflow.
struct Tally {
    vertices: u32,
    instances: u32,
    first_vertex: u32,
    first_instance: u32,
    found: u32,
}

@group(0) @binding(10) var<uniform> search: Search;
@group(0) @binding(11) var<uniform> totals: Totals;
@group(0) @binding(12) var<storage, read_write> marks: array<u32>;
@group(0) @binding(13) var<storage, read_write> starts: array<u32>;
@group(0) @binding(14) var<storage, read_write> tally: Tally;
@group(0) @binding(15) var<storage, read_write> segments: array<Segment>;

const RUN = 32u;

fn facing(vertex: u32) -> f32 {
    return dot(normal_of(vertex), position_of(vertex) * search.source.w - search.source.xyz);
}

@compute @workgroup_size(GROUP_SIZE)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let run = thread_index(id);
    if run * RUN >= search.triangle_count {
        return;
    }
    var bits = 0u;
    for (var i = 0u; i < min(RUN, search.triangle_count - run * RUN); i++) {
        let corners = corners_of(run * RUN + i);
        let positive = vec3f(facing(corners.x), facing(corners.y), facing(corners.z)) >= vec3f(0.0);
        bits |= u32(any(positive) && !all(positive)) << i;
    }
    marks[search.first_run + run] = bits;
}

const SCAN_THREADS = 128u;
var<workgroup> sums: array<u32, SCAN_THREADS>;

@compute @workgroup_size(SCAN_THREADS)
fn scan(@builtin(local_invocation_index) thread: u32) {
    let share = (totals.run_count + SCAN_THREADS - 1u) / SCAN_THREADS;
    let end = min((thread + 1u) * share, totals.run_count);
    var sum = 0u;
    for (var run = thread * share; run < end; run++) {
        sum += countOneBits(marks[run]);
    }
    sums[thread] = sum;
    workgroupBarrier();
    var start = 0u;
    for (var earlier = 0u; earlier < thread; earlier++) {
        start += sums[earlier];
    }
    for (var run = thread * share; run < end; run++) {
        starts[run] = start;
        start += countOneBits(marks[run]);
    }
    if thread == SCAN_THREADS - 1u {
        tally = Tally(4u, min(start, totals.capacity), 0u, 0u, start);
    }
}

// A vertex in world space, with N·V for its unit normal there in w.
fn measure(vertex: u32) -> vec4f {
    let stretch = length((search.normal_from_mesh * vec4f(normal_of(vertex), 0.0)).xyz);
    return vec4f((search.world_from_mesh * vec4f(position_of(vertex), 1.0)).xyz, facing(vertex) / stretch);
}

// A smooth contour strays behind the flat triangles around it by about their size. Slivers count for less, or a long
// beam would show through the wall before it.
fn tolerance(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let longest = max(distance(a, b), max(distance(b, c), distance(c, a)));
    let width = length(cross((b - a) / max(longest, 1e-30), c - a));
    return max(min(2.0 * longest, 0.02 * search.diagonal), min(3.0 * width, 0.25 * search.diagonal));
}

// Always from the positive end, so that both triangles on an edge find the same point.
fn crossing(p: vec4f, q: vec4f) -> vec3f {
    let a = select(q, p, p.w >= 0.0);
    let b = select(p, q, p.w >= 0.0);
    return a.xyz + saturate(a.w / max(a.w - b.w, 1e-36)) * (b.xyz - a.xyz);
}

@compute @workgroup_size(GROUP_SIZE)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    let run = thread_index(id);
    if run * RUN >= search.triangle_count {
        return;
    }
    var slot = starts[search.first_run + run];
    for (var bits = marks[search.first_run + run]; bits != 0u && slot < totals.capacity; bits &= bits - 1u) {
        let corners = corners_of(run * RUN + firstTrailingBit(bits));
        let a = measure(corners.x);
        let b = measure(corners.y);
        let c = measure(corners.z);
        let on_ab = (a.w >= 0.0) != (b.w >= 0.0);
        let on_bc = (b.w >= 0.0) != (c.w >= 0.0);
        let start = select(crossing(c, a), crossing(a, b), on_ab);
        let end = select(crossing(c, a), crossing(b, c), on_bc);
        let kept = kept_part(start, end);
        let view = select(NO_VIEW, search.view, kept.x <= kept.y);
        segments[slot] = Segment(start + (end - start) * kept.x, view, end + (start - end) * (1.0 - kept.y), tolerance(a.xyz, b.xyz, c.xyz));
        slot++;
    }
}
