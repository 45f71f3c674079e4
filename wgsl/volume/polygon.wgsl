// A convex slice through a volume's box, in the box's own coordinates, which run from 0 to 1.
struct Polygon {
    // The last corner is repeated to fill all six. Each w holds the number of corners: 3 to 6, or 0.
    corners: array<vec4f, 6>,
}
