// ARGS: -g --passes none

typedef struct Node { global struct Node *next; float3 at; } Node;

constant int table[3] = {1, 2, 3};

kernel void walk(global Node *node, int steps) {
  local int tile[4];
  for (int i = 0; i < steps; i++) {
    union { int bits; float real; } both = {table[i]};
    tile[i] = both.real + node->at.x;
  }
}

// The copy that this calls needs a subprogram of its own.
kernel void caller(global Node *node) { walk(node, 2); }

// CHECK: @table = {{.*}} !dbg
// CHECK: @walk.tile = {{.*}} !dbg
// CHECK: define spir_kernel void @walk({{.*}} !dbg
// CHECK: #dbg_declare(ptr
// CHECK: define internal spir_func {{.*}} !dbg
// CHECK: #dbg_declare(ptr
// CHECK: distinct !DIGlobalVariable(name: "table", {{.*}} line: 5,
// CHECK: distinct !DISubprogram(name: "walk", {{.*}} line: 7,
// CHECK: !DIDerivedType(tag: DW_TAG_typedef, name: "Node",
// CHECK: !DIDerivedType(tag: DW_TAG_member, name: "at", {{.*}} size: 128, offset: 128)
// CHECK: !DILocalVariable(name: "steps", arg: 2, {{.*}} line: 7,
// CHECK: !DILocalVariable(name: "both", {{.*}} line: 10,
// CHECK: distinct !DILexicalBlock({{.*}} line: 9, column: 35)
// CHECK: distinct !DICompositeType(tag: DW_TAG_union_type, {{.*}} line: 10, size: 32,
// CHECK: !DILocation(line: 11,
