// Blends the steps along a ray, from front to back.

// What a ray has gathered, from the front: its colour, and in w the light that it still lets through.
const NOTHING_GATHERED = vec4f(0.0, 0.0, 0.0, 1.0);

// Adaptive sampling subdivides a step whose estimated error, as a share of white, is this much or more.
const TOLERANCE = 0.02;

// The share of the light that passes the first step, the first two, the first three and all four.
fn transmittances(opacities: vec4f) -> vec4f {
    let clear = 1.0 - opacities;
    return vec4f(clear.x, clear.x * clear.y, clear.x * clear.y * clear.z, clear.x * clear.y * (clear.z * clear.w));
}

fn gather(so_far: vec4f, matter: mat4x4f) -> vec4f {
    let passed = so_far.w * transmittances(matter[3]);
    return vec4f(so_far.rgb + ((after(so_far.w, passed) - passed) * matter).rgb, passed.w);
}

fn is_opaque(gathered: vec4f) -> bool {
    return SKIPPING && gathered.w < OPAQUE;
}

// Premultiplied. What an ended ray has not reached is taken to look like the rest.
fn color_of(gathered: vec4f) -> vec4f {
    let opacity = 1.0 - gathered.w;
    return vec4f(gathered.rgb, opacity) / select(1.0, opacity, is_opaque(gathered));
}

// For a ray of one step. Its four samples cost the same wherever they lie, so an adaptive step is always subdivided.
fn blend_briefly(ray: Ray) -> vec4f {
    var stride = Stride(floor(ray.start), 1.0);
    if has(ADAPTIVE) {
        stride = subdivision(ray.end, ray.end - ray.start);
    }
    return color_of(gather(NOTHING_GATHERED, take_steps(NO_TRAIL, ray, step_of(ray), stride).matter));
}

// How far a ray has come. A step that needs shorter ones is taken again in parts, each in another turn of the loop that
// takes whole steps. A loop of their own would cost every step as much, as Mesa runs a loop at least once.
struct Progress {
    gathered: vec4f,
    // Of the sample that ends the next step.
    depth: f32,
    // How many parts that step and the next three are to be taken in. With 0 first, four whole steps are taken.
    parts: vec4f,
    parts_taken: f32,
}

fn beginning(depth: f32) -> Progress {
    return Progress(NOTHING_GATHERED, depth, vec4f(0.0), 0.0);
}

fn is_subdividing(progress: Progress) -> bool {
    return progress.parts.x > 0.0;
}

// The samples to take next.
fn stride_for(progress: Progress) -> Stride {
    if !is_subdividing(progress) {
        return Stride(progress.depth, 1.0);
    }
    let start = progress.depth - select(0.5, 1.0, has(PREINTEGRATION));
    let length = 1.0 / progress.parts.x;
    return subdivision(start + (progress.parts_taken + 1.0) * length, length);
}

// `progress`, once the samples of `stride_for` have given `matter`. Whole steps count as far as the first one whose
// error would show. It is subdivided, and so are any like it that follow at once.
fn advanced(progress: Progress, matter: mat4x4f, errors: vec4f, is_adaptive: bool) -> Progress {
    if !is_adaptive {
        return Progress(gather(progress.gathered, matter), progress.depth + 4.0, vec4f(0.0), 0.0);
    }
    // An error falls with the square of the number of parts.
    let seen = errors * progress.gathered.w * after(1.0, transmittances(matter[3])) * f32(!is_subdividing(progress));
    let parts = min(floor(sqrt(seen / TOLERANCE)), vec4f(select(3.0, 1.0, LOCKSTEP)));
    let is_kept = transmittances(min(parts, vec4f(1.0)));
    let gathered = gather(progress.gathered, mat4x4f(matter[0], matter[1], matter[2], matter[3] * is_kept));
    if !is_subdividing(progress) {
        let count = dot(is_kept, vec4f(1.0));
        let shifted = select(parts, vec4f(parts.zw, 0.0, 0.0), count >= 2.0);
        return Progress(gathered, progress.depth + count, select(shifted, vec4f(shifted.yzw, 0.0), count == 1.0 || count == 3.0), 0.0);
    }
    if progress.parts_taken + 1.0 < progress.parts.x {
        return Progress(gathered, progress.depth, progress.parts, progress.parts_taken + 1.0);
    }
    return Progress(gathered, progress.depth + 1.0, vec4f(progress.parts.yzw, 0.0), 0.0);
}

fn blend(whole: Ray) -> vec4f {
    let step = step_of(whole);
    var ray = whole;
    // The sample before the first that is needed starts that one's step, and ends none of its own.
    let first = max(floor(ray.start), skip(ray, floor(ray.start), -1.0) - 1.0);
    ray.start = max(ray.start, first);
    if ray.start >= ray.end {
        return vec4f(0.0);
    }
    var progress = beginning(first);
    var trail = NO_TRAIL;
    loop {
        var is_done = false;
        var next: Progress;
        var steps: Steps;
        // Mesa 22's GL can advance a ray again after it has left a loop, so nothing is carried on before the exit.
        loop {
            let clear = clearance(ray, progress.depth + 3.0, -1.0);
            steps = take_steps(trail, ray, step, stride_for(progress));
            next = advanced(progress, steps.matter, steps.errors, has(ADAPTIVE));
            is_done = next.depth - select(0.5, 1.0, has(PREINTEGRATION)) >= ray.end || is_opaque(next.gathered);
            // A ray that leaves this loop waits for its neighbours, which a gap of one brick is not worth.
            if is_done || (!is_subdividing(next) && (clear > 1.0 || LOCKSTEP)) {
                break;
            }
            progress = next;
            trail = steps.trail;
        }
        // The old depth is never the greater. Reading it here stops that driver from overwriting it before the exit.
        let depth = max(next.depth, progress.depth);
        let resume = skip(ray, select(depth, ray.end + 1.0, is_done), -1.0) - 1.0;
        ray.start = select(ray.start, resume, resume > depth);
        progress = Progress(next.gathered, max(depth, resume), vec4f(0.0), 0.0);
        trail = steps.trail;
        if is_done || resume >= ray.end {
            break;
        }
    }
    return color_of(progress.gathered);
}
