#version 450
// A textured surface under a few point lights. lit.frag.spv is `glslang -V -Od lit.frag`.

layout(constant_id = 0) const int LIGHTS = 4;

struct Light {
    vec3 position;
    float range;
    vec3 color;
};

layout(set = 0, binding = 0) uniform Scene {
    vec3 eye;
    Light lights[8];
} scene;
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 1, binding = 1) uniform sampler2D unused_detail;
layout(push_constant) uniform Material {
    float shininess;
    float cutoff;
} material;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

float falloff(float distance, float range) {
    if (distance >= range) {
        return 0.0;
    }
    float near = 1.0 - distance / range;
    return near * near;
}

vec3 shade(Light light, vec3 base, vec3 n, vec3 to_eye) {
    vec3 to_light = light.position - position;
    vec3 l = normalize(to_light);
    float diffuse = max(dot(n, l), 0.0);
    float specular = pow(max(dot(n, normalize(l + to_eye)), 0.0), material.shininess);
    return light.color * falloff(length(to_light), light.range) * (base * diffuse + specular);
}

void main() {
    vec4 base = texture(albedo, uv);
    if (base.a < material.cutoff) {
        discard;
    }
    vec3 sum = vec3(0.0);
    for (int i = 0; i < LIGHTS; i++) {
        sum += shade(scene.lights[i], base.rgb, normalize(normal), normalize(scene.eye - position));
    }
    color = vec4(sum, base.a);
}
