// Draws a volume's slices: whole polygons, each for one step; or the visible parts of slabs, each for several.

struct Slicing {
    world_from_box: mat4x4f,
    view: u32,
    // How many steps the box is deep.
    step_count: u32,
}

@group(0) @binding(10) var<uniform> slicing: Slicing;
@group(0) @binding(11) var depth: Layers;

override AMONG_SURFACES = false;

struct Corners {
    @location(0) a: vec4f,
    @location(1) b: vec4f,
    @location(2) c: vec4f,
    @location(3) d: vec4f,
    @location(4) e: vec4f,
    @location(5) f: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // The depths, in steps, that the polygon or slab covers.
    @location(0) @interpolate(flat) depths: vec2f,
}

// A polygon is a fan of four triangles.
@vertex
fn polygon_vertex(builtins: VertexBuiltins, @builtin(instance_index) plane: u32, polygon: Corners) -> Varyings {
    var corners = array(polygon.a, polygon.b, polygon.c, polygon.d, polygon.e, polygon.f);
    let turn = builtins.vertex % 3u;
    let corner = corners[select(builtins.vertex / 3u + turn, 0u, turn == 0u)].xyz;
    // The polygon is grown slightly, so that each pixel's ray decides where the box ends, and not the rasteriser's
    // rounding.
    let center = (polygon.a + polygon.b + polygon.c + polygon.d + polygon.e + polygon.f).xyz / 6.0;
    let world = slicing.world_from_box * vec4f(corner + 0.005 * (corner - center), 1.0);
    let clip = select(NOWHERE, views.each[view_of(builtins)].clip_from_world * world, view_of(builtins) == slicing.view);
    return Varyings(
        clip,
        f32(slicing.step_count - plane) + select(vec2f(-0.5, 0.5), vec2f(-1.0, 0.0), (FLAGS & PREINTEGRATION) != 0u)
    );
}

// A slab is parallel to the picture, so its rectangles are given in pixels.
@vertex
fn slab_vertex(builtins: VertexBuiltins, @location(0) x: u32) -> Varyings {
    let rectangle = builtins.vertex / 6u;
    let slab = slabs.count - 1u - rectangle / (RECTANGLES * slabs.rows);
    let row = rectangle / RECTANGLES % slabs.rows + ((0x32u >> (builtins.vertex % 6u)) & 1u);
    let pixel = slabs.low + vec2f(f32(x), f32(2u * row)) * slabs.tile;
    let clip = select(NOWHERE, vec4f(ndc_from_pixel(min(pixel, views.size)), 0.5, 1.0), view_of(builtins) == slicing.view);
    return Varyings(clip, slabs.first + (f32(slab) + vec2f(0.0, 1.0)) * SLAB_STEPS);
}

fn ray_between(builtins: FragmentBuiltins, in: Varyings, is_slab: bool) -> Ray {
    load_uniforms();
    var ray = ray_through(in.clip.xy);
    // Each plane in the box counts for one step in all, so the ray runs half a step past the first and the last.
    let last_plane = floor(ray.end);
    // Adaptive sampling follows the box itself instead, or anything that reaches the box's sides would have a sawtooth
    // edge.
    let ends = select(vec2f(ceil(ray.start) - 0.5, last_plane + 0.5), vec2f(ray.start, ray.end), has(ADAPTIVE));
    ray.start = max(ends.x, in.depths.x);
    if is_slab && has(ADAPTIVE) {
        ray.end = min(ends.y, in.depths.y);
    } else {
        // No polygon lies past the last plane, so the last polygon takes the rest of the ray.
        ray.end = select(in.depths.y, ends.y, in.depths.y >= last_plane);
        ray.end = select(ray.end, ray.start, in.depths.x >= last_plane);
    }
    var surface = 0.0;
    if AMONG_SURFACES {
        surface = load_layer(depth, vec2i(floor(in.clip.xy) * rays.depth_scale), layer_of(builtins)).r;
    }
    return visible_part(ray, surface);
}

@fragment
fn polygon_fragment(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    if ISOSURFACE {
        return find_isosurface(ray_between(builtins, in, false));
    }
    return blend_one_step(ray_between(builtins, in, false));
}

@fragment
fn slab_fragment(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    if ISOSURFACE {
        return find_isosurface(ray_between(builtins, in, true));
    }
    return blend(ray_between(builtins, in, true));
}
