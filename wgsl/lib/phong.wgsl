// Phong's formula, for everything that is lit.

struct Finish {
    // ka·Ia is `ambient` plus `ambient_share` of the surface's colour.
    ambient: vec3f,
    ambient_share: f32,
    diffuse: f32,
    specular: f32,
    shininess: f32,
}

// The three directions are unit vectors. The normal may face either way.
fn phong(finish: Finish, color: vec3f, light_color: vec3f, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let n_dot_v = dot(normal, to_eye);
    let n_dot_l = select(1.0, -1.0, n_dot_v < 0.0) * dot(normal, to_light);
    let r_dot_v = 2.0 * n_dot_l * abs(n_dot_v) - dot(to_light, to_eye);
    let highlight = select(0.0, pow(max(r_dot_v, 1e-9), finish.shininess), r_dot_v > 0.0);
    let direct = (finish.diffuse * n_dot_l * color + finish.specular * highlight) * light_color;
    return saturate(finish.ambient + finish.ambient_share * color + select(vec3f(0.0), direct, n_dot_l > 0.0));
}

// Unlike `normalize`, it leaves zero as it is.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}
