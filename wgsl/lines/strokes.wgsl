// Compute passes over a list of segments: stamping (rasterising) the short ones, and cutting lines where they become
// hidden.

// The input list. `source_counts` is a `SegmentCounts` read as plain words, so word 1 is the number of segments.
@group(0) @binding(13) var<storage, read> source_counts: array<u32>;
@group(0) @binding(14) var<storage, read> source: array<Segment>;
// A byte of coverage for each pixel. Rows are padded to a multiple of `ROW_ALIGNMENT`.
@group(0) @binding(15) var<storage, read_write> stamps: array<atomic<u32>>;

const ROW_ALIGNMENT = 256u;
// In pixels. Longer segments are left for quads.
const LONGEST_STAMP = 10.0;

// Rasterises a segment. Greater coverage sets all the bits of lesser, so one `or` takes the maximum for four pixels.
fn stamp(params: StrokeUniforms, row_words: i32, ends: vec4f, is_drawn: bool) {
    let first = max(ceil(min(ends.xy, ends.zw) - params.radius - 0.94), params.low);
    let low = vec2f(floor(first.x * 0.25) * 4.0, first.y);
    let high = select(low, min(ceil(max(ends.xy, ends.zw) + params.radius - 0.06), params.high), is_drawn);
    var at = low;
    loop {
        let covered = coverage(params.radius, nearest_of_four(ends, at.x + vec4f(0.5, 1.5, 2.5, 3.5), at.y + 0.5).distance);
        let bytes = eighths(covered) << vec4u(0u, 8u, 16u, 24u);
        let word = bytes.x | bytes.y | bytes.z | bytes.w;
        if word != 0u && all(at < high) {
            atomicOr(&stamps[i32(at.y) * row_words + (i32(at.x) >> 2u)], word);
        }
        at = select(vec2f(low.x, at.y + 1.0), vec2f(at.x + 4.0, at.y), at.x + 4.0 < high.x);
        if at.y >= high.y {
            break;
        }
    }
}

// Returns the range of t from the stroke's first visible pixel to its last. If none is visible, x > y.
fn visible_part(stroke: Stroke, length: f32, size: vec2f) -> vec2f {
    let step = 1.0 / max(ceil(length), 1.0);
    var part = vec2f(2.0, -1.0);
    var t = 0.0;
    loop {
        part = select(part, vec2f(min(part.x, t), t + step), is_visible(stroke, t + 0.5 * step, size, 0u));
        t += step;
        if t > 0.999 {
            break;
        }
    }
    return part;
}

@compute @workgroup_size(GROUP_SIZE)
fn stamp_short(@builtin(global_invocation_id) id: vec3u) {
    var entry = thread_index(id) * SEGMENTS_PER_THREAD;
    let end = min(entry + SEGMENTS_PER_THREAD, source_counts[1]);
    if entry >= end {
        return;
    }
    let params = stroke_uniforms;
    let view = views.each[0];
    let size = views.size;
    let row_words = i32((u32(size.x) + ROW_ALIGNMENT - 1u) / ROW_ALIGNMENT * (ROW_ALIGNMENT / 4u));
    let capacity = arrayLength(&segments);
    loop {
        let segment = source[entry];
        let stroke = stroke_of(view, size, segment);
        let length = distance(stroke.ends.xy, stroke.ends.zw);
        let is_in_view = stroke.exists && segment.view == params.view;
        let is_short = length <= LONGEST_STAMP;
        // A loop, so that Mesa skips the stores when no thread needs them.
        for (var left = is_in_view && !is_short; left; left = false) {
            append(segment, capacity);
        }
        var part = vec2f(0.0, 1.0);
        if HIDING {
            part = visible_part(stroke, select(0.0, length, is_short), size);
        }
        let ends = vec4f(point_on(stroke.ends, part.x), point_on(stroke.ends, part.y));
        stamp(params, row_words, select(vec4f(0.0), ends, is_short), is_in_view && is_short && part.x < part.y);
        entry++;
        if entry >= end {
            break;
        }
    }
}

// Returns the range of t over which a stroke is inside the drawable rectangle. If it never is, x > y.
fn part_in_picture(ends: vec4f) -> vec2f {
    let span = ends.zw - ends.xy;
    let inverse = 1.0 / select(span, vec2f(1e-12), abs(span) < vec2f(1e-12));
    let a = (stroke_uniforms.low - ends.xy) * inverse;
    let b = (stroke_uniforms.high - ends.xy) * inverse;
    return vec2f(max(max(min(a.x, b.x), min(a.y, b.y)), 0.0), min(min(max(a.x, b.x), max(a.y, b.y)), 1.0));
}

// Appends the pieces of a segment, in pixels. Their `view` is 1 if they are hidden, and otherwise 0.
fn cut_segment(segment: Segment) {
    let stroke = stroke_of(views.each[0], views.size, segment);
    let part = part_in_picture(stroke.ends);
    if !stroke.exists || part.x > part.y {
        return;
    }
    let steps = max(ceil((part.y - part.x) * distance(stroke.ends.xy, stroke.ends.zw)), 1.0);
    let step = (part.y - part.x) / steps;
    var start = part.x;
    var was_hidden = HIDING && !is_visible(stroke, part.x + 0.5 * step, views.size, 0u);
    for (var number = 1.0; number <= steps; number += 1.0) {
        let t = select(part.x + number * step, part.y, number == steps);
        let is_hidden = HIDING && !is_visible(stroke, t + 0.5 * step, views.size, 0u);
        if is_hidden != was_hidden || number == steps {
            append(
                Segment(
                    vec3f(point_on(stroke.ends, start), 0.0), u32(was_hidden), vec3f(point_on(stroke.ends, t), 0.0), 0.0
                ),
                arrayLength(&segments)
            );
            start = t;
        }
        was_hidden = is_hidden;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn cut(@builtin(global_invocation_id) id: vec3u) {
    let first = thread_index(id) * SEGMENTS_PER_THREAD;
    for (var entry = first; entry < min(first + SEGMENTS_PER_THREAD, source_counts[1]); entry++) {
        cut_segment(source[entry]);
    }
}
