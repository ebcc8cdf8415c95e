// ARGS: -g -cl-std=CL2.0 --passes none
enum side { LEFT = -1, RIGHT };
typedef struct Cell {
  enum side side;
} Cell;

kernel void types(global Cell *cell) {
  enum flag { TOP = 0x80000000 } flag = TOP;
  int (^sum)(int) = ^(int term) {
    return term + (int)flag;
  };
  cell->side = sum(1);
}

// CHECK: define internal spir_func i32 @__types_block_invoke({{.*}} !dbg
// CHECK: !DIDerivedType(tag: DW_TAG_typedef, name: "Cell", {{.*}} line: 5,
// CHECK: !DICompositeType(tag: DW_TAG_structure_type, name: "Cell", {{.*}} line: 3,
// CHECK: !DIDerivedType(tag: DW_TAG_member, name: "side", {{.*}} line: 4,
// CHECK: !DICompositeType(tag: DW_TAG_enumeration_type, name: "side", {{.*}} line: 2,
// CHECK: !DIEnumerator(name: "LEFT", value: -1)
// CHECK: !DICompositeType(tag: DW_TAG_enumeration_type, name: "flag", {{.*}} line: 8,
// CHECK: !DIEnumerator(name: "TOP", value: 2147483648, isUnsigned: true)
// CHECK: !DISubprogram(name: "__types_block_invoke", {{.*}} line: 9,
// CHECK: !DILocalVariable(name: "term", arg: 2, {{.*}} line: 9,
