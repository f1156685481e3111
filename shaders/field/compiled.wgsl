// What generated code reads its numbers from. In a uniform buffer, it can use them without loading them first.

@group(0) @binding(2) var<uniform> records: array<Record, RECORDS>;
