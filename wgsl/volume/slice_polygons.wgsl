// Cuts a box with a stack of parallel planes. Polygon i has slot i, which keeps them in order from back to front.

struct Stack {
    // Plane i holds the points p of the box with dot(normal, p) = first − i · step. That product spans 1 over the box.
    normal: vec3f,
    first: f32,
    step: f32,
    count: u32,
}

struct Outline {
    world_from_box: mat4x4f,
    view: u32,
    // One polygon in every `stride` is outlined.
    stride: u32,
    count: u32,
}

@group(0) @binding(10) var<uniform> stack: Stack;
@group(0) @binding(11) var<storage, read_write> polygons: array<Polygon>;
@group(0) @binding(12) var<uniform> outline: Outline;
@group(0) @binding(13) var<storage, read_write> segments: array<Segment>;

// A corner this near to a plane lies in it.
const TOUCHING = 1e-6;

struct Edge {
    start: vec3f,
    along: vec3f,
}

fn box_edge(index: u32) -> Edge {
    let along = vec3f(vec3u(index / 4u) == vec3u(0u, 1u, 2u));
    return Edge(along.zxy * f32(index & 1u) + along.yzx * f32((index >> 1u) & 1u), along);
}

var<private> points: array<vec3f, 6>;
var<private> point_count: u32;

fn add_point(point: vec3f) {
    for (var i = 0u; i < point_count; i++) {
        if all(points[i] == point) {
            return;
        }
    }
    if point_count < 6u {
        points[point_count] = point;
        point_count++;
    }
}

fn height(point: vec3f, level: f32) -> f32 {
    let above = dot(stack.normal, point) - level;
    return select(above, 0.0, abs(above) < TOUCHING);
}

fn order_round_center() {
    var center = vec3f(0.0);
    for (var i = 0u; i < point_count; i++) {
        center += points[i] / f32(point_count);
    }
    let u = points[0] - center;
    let v = cross(normalize(stack.normal), u);
    var angles: array<f32, 6>;
    for (var i = 0u; i < point_count; i++) {
        let point = points[i];
        let angle = atan2(dot(point - center, v), dot(point - center, u));
        var place = i;
        for (; place > 0u && angles[max(place, 1u) - 1u] > angle; place--) {
            angles[place] = angles[place - 1u];
            points[place] = points[place - 1u];
        }
        angles[place] = angle;
        points[place] = point;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn cut(@builtin(global_invocation_id) id: vec3u) {
    let plane = thread_index(id);
    if plane >= stack.count {
        return;
    }
    let level = stack.first - f32(plane) * stack.step;
    point_count = 0u;
    for (var index = 0u; index < 12u; index++) {
        let edge = box_edge(index);
        let at_start = height(edge.start, level);
        let at_end = height(edge.start + edge.along, level);
        // An edge that lies in the plane gives its start here, and its end through another edge.
        if at_start * at_end <= 0.0 {
            add_point(
                edge.start + edge.along * select(
                    select(at_start / (at_start - at_end), 1.0, at_end == 0.0), 0.0, at_start == 0.0
                )
            );
        }
    }
    order_round_center();
    let count = select(0u, point_count, point_count >= 3u);
    for (var i = 0u; i < 6u; i++) {
        polygons[plane].corners[i] = vec4f(points[min(i, max(count, 1u) - 1u)], f32(count));
    }
}

// The box's twelve edges, and then six for each outlined polygon.
@compute @workgroup_size(GROUP_SIZE)
fn trace_outline(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= outline.count {
        return;
    }
    let edge = box_edge(index);
    var start = vec4f(edge.start, 1.0);
    var end = vec4f(edge.start + edge.along, 1.0);
    if index >= 12u {
        let plane = (index - 12u) / 6u * outline.stride;
        start = polygons[plane].corners[index % 6u];
        end = polygons[plane].corners[(index + 1u) % 6u];
    }
    let ends = outline.world_from_box * mat2x4f(vec4f(start.xyz, 1.0), vec4f(end.xyz, 1.0));
    segments[index] = Segment(ends[0].xyz, select(outline.view, NO_VIEW, start.w == 0.0), ends[1].xyz, 0.0);
}
