// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 %s \
// RUN:   | FileCheck %s --implicit-check-not=activemask
// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 --print-after=warps %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=IR --implicit-check-not='{{^reconverge}}'
// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 --kernel=reduce --size=64,2 %s \
// RUN:   | FileCheck %s --check-prefix=SIZED --implicit-check-not=vote
// RUN: lockstep-compiler --target=sm_90 --options=-cl-std=CL3.0 --kernel=polling --size=64 %s \
// RUN:   | FileCheck %s --check-prefix=POLL

// CHECK-LABEL: .entry together(
// CHECK-NOT: vote
// CHECK: shfl.sync.idx.b32 {{.*}}, 31, -1;
// IR-LABEL: define {{.*}} @together
kernel void together(global uint *data)
{
    data[get_global_id(0)] = sub_group_shuffle(data[get_global_id(0)], 3u);
}

// The lanes that skip the branch end, so one vote finds the members.
// CHECK-LABEL: .entry apart(
// CHECK: vote.sync.ballot.b32 [[MASK:%r[0-9]+]], {{.*}}, -1;
// CHECK: vote.sync.ballot.b32 {{.*}}, [[MASK]];
// IR-LABEL: define {{.*}} @apart
// IR: {{^reconverge}}
kernel void apart(global uint *data)
{
    uint x = data[get_global_id(0)];
    if (x > 5)
        x = sub_group_ballot(x & 1).x;
    data[get_global_id(0)] = x;
}

// The steps of a reduction share one reconvergence point. If the group's size is known, they need none.
// SIZED: shfl.sync.idx.b32 {{.*}}, 31, -1;
// IR-LABEL: define {{.*}} @reduce
// IR: {{^reconverge}}
kernel void reduce(global uint *data)
{
    if (get_sub_group_id() == 0)
        data[get_global_id(0)] = sub_group_reduce_add(data[get_global_id(0)]);
}

// Lanes that skip the branch must answer the vote before they wait at the barrier.
// IR-LABEL: define {{.*}} @overtaking
// IR: {{^reconverge}}
// IR: {{^reconverge}}
// IR: call void @llvm.nvvm.barrier
kernel void overtaking(global uint *data)
{
    if (data[get_global_id(0)])
        data[get_global_id(0)] = sub_group_elect();
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[get_global_id(0)] += data[0];
}

// Lanes that read a flag at different moments may disagree on it.
// POLL: vote.sync.ballot.b32 [[MASK:%r[0-9]+]], {{.*}}, -1;
// POLL: shfl.sync.idx.b32 {{.*}}, 31, [[MASK]];
// IR-LABEL: define {{.*}} @polling
// IR: {{^reconverge}}
kernel void polling(global uint *data, volatile global uint *flag)
{
    if (*flag)
        data[get_global_id(0)] = sub_group_shuffle(data[get_global_id(0)], 3u);
}
