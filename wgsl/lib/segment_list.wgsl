// Segments that one pass appends, and that others draw or work through. Their order varies from run to run.

// The arguments of the indirect draw, and then what the CPU checks for overflow.
struct Tally {
    vertices: u32,
    instances: u32,
    first_vertex: u32,
    first_instance: u32,
    found: atomic<u32>,
}

@group(0) @binding(30) var<storage, read_write> tally: Tally;
@group(0) @binding(31) var<storage, read_write> segments: array<Segment>;
@group(0) @binding(32) var<storage, read_write> segment_groups: WorkGroups;

// A thread of the dispatch that works through the list takes this many.
const SEGMENTS_PER_THREAD = 4u;

fn append(segment: Segment, capacity: u32) {
    segments[min(atomicAdd(&tally.found, 1u), capacity - 1u)] = segment;
}

@compute @workgroup_size(1)
fn close_list() {
    tally.vertices = 4u;
    tally.instances = min(atomicLoad(&tally.found), arrayLength(&segments));
    segment_groups = groups_for((tally.instances + SEGMENTS_PER_THREAD - 1u) / SEGMENTS_PER_THREAD);
}
