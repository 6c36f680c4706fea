// RUN: lockstep-compiler --target=avx512 --size=64 %s | FileCheck %s --implicit-check-not=vpextr

// Each lane's index is read from memory, which is far quicker than extracting it.
// CHECK-COUNT-16: {{incl|addl}} {{.*}},4)
kernel void count(global const uint *keys, local uint *bins)
{
    atomic_inc(&bins[keys[get_global_id(0)]]);
}
