// Phong's formula, for everything that is lit.

struct PhongParams {
    // ka·Ia is `ambient` plus `ambient_share` of the surface's colour.
    ambient: vec3f,
    ambient_share: f32,
    diffuse: f32,
    specular: f32,
    shininess: f32,
}

// Whether the exponent is the usual 32, for which five multiplications do the work of a logarithm and an exponential.
override USUAL_SHININESS = true;

fn power(base: vec4f, exponent: f32) -> vec4f {
    if !USUAL_SHININESS {
        return exp2(exponent * log2(max(base, vec4f(1e-9))));
    }
    // Much smaller bases would end as subnormal numbers, which are slow.
    let square = max(base * base, vec4f(0.01));
    let eighth = (square * square) * (square * square);
    return (eighth * eighth) * (eighth * eighth);
}

// Shades four points at once, as rays take four samples at a time. Colours have a column for each channel. The normals
// behind the cosines may face either way.
fn phong_of_four(
    params: PhongParams, colors: mat3x4f, light_color: vec3f, n_dot_v: vec4f, either_n_dot_l: vec4f, l_dot_v: f32
) -> mat3x4f {
    let n_dot_l = select(either_n_dot_l, -either_n_dot_l, n_dot_v < vec4f(0.0));
    let r_dot_v = 2.0 * n_dot_l * abs(n_dot_v) - l_dot_v;
    let highlight = power(r_dot_v, params.shininess);
    let specular = select(vec4f(0.0), params.specular * highlight, min(n_dot_l, r_dot_v) > vec4f(0.0));
    let diffuse = params.diffuse * max(n_dot_l, vec4f(0.0));
    return mat3x4f(
        saturate(params.ambient.r + params.ambient_share * colors[0] + (diffuse * colors[0] + specular) * light_color.r),
        saturate(params.ambient.g + params.ambient_share * colors[1] + (diffuse * colors[1] + specular) * light_color.g),
        saturate(params.ambient.b + params.ambient_share * colors[2] + (diffuse * colors[2] + specular) * light_color.b),
    );
}

// Shades one point. The three directions have unit length. Compilers drop the other three lanes.
fn phong(params: PhongParams, color: vec3f, light_color: vec3f, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let colors = mat3x4f(color.rrrr, color.gggg, color.bbbb);
    return transpose(
        phong_of_four(
            params, colors, light_color, vec4f(dot(normal, to_eye)), vec4f(dot(normal, to_light)), dot(to_light, to_eye)
        )
    )[0];
}

// Like `normalize`, but returns zero for a zero vector.
fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}
