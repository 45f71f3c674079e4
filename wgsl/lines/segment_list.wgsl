// Segments that one pass appends, and that others draw or work through. Their order varies from run to run.

// The arguments of the indirect draw, and then what the CPU checks for overflow.
struct SegmentCounts {
    vertices: u32,
    instances: u32,
    first_vertex: u32,
    first_instance: u32,
    found: atomic<u32>,
}

@group(0) @binding(30) var<storage, read_write> counts: SegmentCounts;
@group(0) @binding(31) var<storage, read_write> segments: array<Segment>;
@group(0) @binding(32) var<storage, read_write> segment_groups: WorkGroups;

// How many segments each thread takes in a dispatch over the list.
const SEGMENTS_PER_THREAD = 4u;

fn append(segment: Segment, capacity: u32) {
    segments[min(atomicAdd(&counts.found, 1u), capacity - 1u)] = segment;
}

@compute @workgroup_size(1)
fn close_list() {
    counts.vertices = 4u;
    counts.instances = min(atomicLoad(&counts.found), arrayLength(&segments));
    segment_groups = groups_for((counts.instances + SEGMENTS_PER_THREAD - 1u) / SEGMENTS_PER_THREAD);
}
