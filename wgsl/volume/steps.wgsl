// Turns four samples along a ray into the colours and opacities of their steps, and estimates the error of each.

// What the next step needs of a ray's last sample.
struct LastSample {
    place: f32,
    sums: vec4f,
    gradient: vec3f,
    level: f32,
    // How fast the level changes there, for each whole step.
    slope: f32,
}

// No real sample has the place 0.25, so the first step, which has no length, does not divide by zero.
const NO_LAST_SAMPLE = LastSample(0.25, vec4f(0.0), vec3f(0.0), 0.0, 0.0);

// Four steps along a ray.
struct Steps {
    // Their colours and opacities, with a column for each channel.
    classified: mat4x4f,
    last_sample: LastSample,
    // The estimated error in each step's opacity, compared with shorter steps.
    errors: vec4f,
}

// Where a round's four samples lie.
struct SampleSpacing {
    first: f32,
    // The distance between samples: 1, or less where they subdivide a step.
    length: f32,
}

fn shift_in(last: f32, values: vec4f) -> vec4f {
    return vec4f(last, values.xyz);
}

// Returns the gradient of the step that ends at `depth`. It reverses across a thin sheet, so a plain mean would cancel.
fn gradient_over(ray: Ray, depth: f32, length: f32, at_start: vec3f, at_end: vec3f) -> vec3f {
    if !has(GRADIENTS) {
        return measure_gradient(point_on(ray, depth - select(0.0, 0.5 * length, has(PREINTEGRATION))));
    }
    return select(at_end, 0.5 * at_end + select(0.5, -0.5, dot(at_start, at_end) < 0.0) * at_start, has(PREINTEGRATION));
}

// The samples that subdivide the stretch of this `length` that ends at `end`.
fn subdivision(end: f32, length: f32) -> SampleSpacing {
    if has(PREINTEGRATION) {
        return SampleSpacing(end - length, length / 3.0);
    }
    return SampleSpacing(end - 0.875 * length, 0.25 * length);
}

// Estimates how far the level bends from a straight line in the middle of each step, as at the peak of a thin sheet,
// from the slopes of the steps on either side. A slope that is unknown (past the last sample, or over a step of no
// length) is taken to be the opposite of the other.
fn bends_of(last_sample: LastSample, levels: vec4f, paths: vec4f) -> vec4f {
    let slopes = levels - shift_in(last_sample.level, levels);
    let next = vec4f(slopes.yzw, -slopes.z);
    let last = select(-next, shift_in(last_sample.slope, slopes), shift_in(1.0, paths) > vec4f(0.0));
    return 0.5 * (last - next);
}

// The opacities that four steps would have if their levels had these bends.
fn bent_opacities(levels: vec4f, slopes: vec4f, bends: vec4f, starts: Integrals, ends: Integrals, paths: vec4f) -> vec4f {
    // A midpoint uses the table row that its nearer end does not. It can then share a position only with the farther
    // end, when all three are in one cell.
    let is_near_end = slopes * bends >= vec4f(0.0);
    let middles = integrals_to(levels - 0.5 * slopes + bends, select(ROWS, 1.0 - ROWS, is_near_end));
    let spans = mat2x4f(middles.places - starts.places, ends.places - middles.places);
    let first = abs(middles.sums[3] - starts.sums[3]) / max(abs(spans[0]), vec4f(0.5));
    let second = abs(ends.sums[3] - middles.sums[3]) / max(abs(spans[1]), vec4f(0.5));
    let halves = select(vec4f(0.5), vec4f(1.0), spans[0] * spans[1] == vec4f(0.0));
    return 1.0 - exp2(-paths * halves * (first + second));
}

// Takes four samples, for the steps that end at them.
fn take_steps(last_sample: LastSample, ray: Ray, step: vec4f, spacing: SampleSpacing) -> Steps {
    let depths = spacing.first + ZERO_TO_THREE * spacing.length;
    let samples = samples_on(ray, depths);
    let ends = integrals_to(samples.levels, ROWS);
    let lasts = Integrals(shift_in(last_sample.place, ends.places), mat4x4f(
        shift_in(last_sample.sums.x, ends.sums[0]),
        shift_in(last_sample.sums.y, ends.sums[1]),
        shift_in(last_sample.sums.z, ends.sums[2]),
        shift_in(last_sample.sums.w, ends.sums[3]),
    ));
    var starts = lasts;
    if !has(PREINTEGRATION) {
        starts = integrals_to(samples.levels, 1.0 - ROWS);
    }
    // A sample that is classified alone stands for half a step on either side.
    let far_ends = depths + select(0.5 * spacing.length, 0.0, has(PREINTEGRATION));
    var lengths = max(min(far_ends, vec4f(ray.end)) - max(far_ends - spacing.length, vec4f(ray.start)), vec4f(0.0));
    // The first sample of a subdivision starts a step, and ends none.
    lengths.x = select(lengths.x, 0.0, has(PREINTEGRATION) && spacing.length < 1.0);
    let paths = step.w * lengths * samples.presences;
    let classified = classify(starts, ends, paths);
    var errors = vec4f(0.0);
    if has(ADAPTIVE) {
        let bends = bends_of(last_sample, samples.levels, paths);
        let bent = bent_opacities(
            samples.levels, samples.levels - shift_in(last_sample.level, samples.levels), bends, lasts, ends, paths
        );
        // Two more errors: a step's colour ignores self-occlusion, and its lighting ignores the gradient's turn at a
        // bend.
        let color_errors = 0.1 * classified[3] + f32(has(LIGHTING)) * abs(bends);
        errors = abs(bent - classified[3]) + color_errors * classified[3];
        if !has(PREINTEGRATION) {
            // A lone sample stands for half of the step after it too.
            let onward = samples.levels.w + abs(samples.levels.w - samples.levels.z);
            errors = max(errors, vec4f(errors.yzw, abs(classify_level(onward).a - classified[3].w)));
        }
    }

    var colors = mat3x4f(classified[0], classified[1], classified[2]);
    if has(LIGHTING) && any(classified[3] > vec4f(0.0)) {
        let firsts = mat4x3f(last_sample.gradient, samples.gradients[0], samples.gradients[1], samples.gradients[2]);
        let in_box = transpose(mat4x3f(
            gradient_over(ray, depths.x, spacing.length, firsts[0], samples.gradients[0]),
            gradient_over(ray, depths.y, spacing.length, firsts[1], samples.gradients[1]),
            gradient_over(ray, depths.z, spacing.length, firsts[2], samples.gradients[2]),
            gradient_over(ray, depths.w, spacing.length, firsts[3], samples.gradients[3]),
        ));
        let rows = transpose(world_from_gradient());
        let in_world = mat3x4f(in_box * rows[0], in_box * rows[1], in_box * rows[2]);
        colors = light_samples(colors, in_world, -step.xyz, direction_to_light(point_on(ray, depths.y)));
    }
    let next = LastSample(
        ends.places.w, transpose(ends.sums)[3], samples.gradients[3], samples.levels.w,
        (samples.levels.w - samples.levels.z) / spacing.length
    );
    return Steps(mat4x4f(colors[0], colors[1], colors[2], classified[3]), next, errors);
}
