// Rays through one volume.

// The depth buffer with the isosurface merged in, for the volumes that are drawn later.
@group(0) @binding(15) var new_depth: texture_storage_2d<r32float, write>;

override MAXIMUM = false;
override KEEPS_DEPTH = false;

fn depths_of(tile: vec2u) -> vec2f {
    load_uniforms();
    return depths_in_volume(tile);
}

fn color_at(pixel: vec2u, depths: vec2f) -> vec4f {
    load_uniforms();
    let ray = ray_of(pixel, depths);
    if MAXIMUM {
        return project_maximum(ray);
    }
    if !ISOSURFACE {
        return blend(ray);
    }
    let color = find_isosurface(ray);
    if KEEPS_DEPTH && color.a > 0.0 {
        // The depth is biased slightly nearer, so that of two cut faces in one plane the first always shows.
        let terms = rays.depth_from_device.xy - (isosurface_depth - 0.02) * rays.depth_from_device.zw;
        textureStore(new_depth, pixel, vec4f(-terms.y / terms.x));
    }
    return color;
}

@compute @workgroup_size(TILE, TILE)
fn copy_depths(@builtin(global_invocation_id) id: vec3u) {
    let pixel = min(id.xy, textureDimensions(new_depth) - 1u);
    textureStore(new_depth, pixel, vec4f(surface_at(pixel)));
}
