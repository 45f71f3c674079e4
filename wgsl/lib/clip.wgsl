// The scene's clip planes, and the glass of a flat mirror.

struct Clips {
    // Points with a positive product are cut away.
    planes: array<vec4f, 7>,
}

@group(0) @binding(9) var<uniform> clips: Clips;

// How many of them cut what is being drawn.
override CLIP_PLANES = 0u;

fn is_cut_away(position: vec3f) -> bool {
    var height = 0.0;
    for (var i = 0u; i < CLIP_PLANES; i++) {
        height = max(height, dot(clips.planes[i], vec4f(position, 1.0)));
    }
    return height > 0.0;
}

// The fractions of the way from `start` to `end` between which a line is kept. If none of it is, the first is greater.
fn kept_part(start: vec3f, end: vec3f) -> vec2f {
    var kept = vec2f(0.0, 1.0);
    for (var i = 0u; i < CLIP_PLANES; i++) {
        let a = dot(clips.planes[i], vec4f(start, 1.0));
        let b = dot(clips.planes[i], vec4f(end, 1.0));
        let crossing = select(a / (a - b), 2.0, min(a, b) > 0.0);
        kept = vec2f(select(kept.x, max(kept.x, crossing), a > 0.0), select(kept.y, min(kept.y, crossing), b > 0.0));
    }
    return kept;
}
