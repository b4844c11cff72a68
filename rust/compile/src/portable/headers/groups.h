// Sums and scans over a group. Its items are split into sub-groups, each of which is scanned by itself, and each item
// then adds up the totals of the sub-groups.
#define GROUP_SUM(value, scratch) ferrogpu_group_add(+(value), scratch, FERROGPU_ALL)
#define GROUP_MIN(value, scratch) ferrogpu_group_min(+(value), scratch, FERROGPU_ALL)
#define GROUP_MAX(value, scratch) ferrogpu_group_max(+(value), scratch, FERROGPU_ALL)
#define GROUP_INCLUSIVE_SUM(value, scratch) ferrogpu_group_add(+(value), scratch, FERROGPU_INCLUSIVE)
#define GROUP_EXCLUSIVE_SUM(value, scratch) ferrogpu_group_add(+(value), scratch, FERROGPU_EXCLUSIVE)
#define GROUP_SCRATCH(name) LOCAL ulong name[FERROGPU_SLOTS]
enum { FERROGPU_ALL, FERROGPU_INCLUSIVE, FERROGPU_EXCLUSIVE };

// Under -cl-fast-relaxed-math there is no infinity.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#define FERROGPU_HUGE(largest) largest
#else
#define FERROGPU_HUGE(largest) INFINITY
#endif

#define FERROGPU_ITEM ((uint)((LOCAL_ID(2) * LOCAL_SIZE(1) + LOCAL_ID(1)) * LOCAL_SIZE(0) + LOCAL_ID(0)))
#define FERROGPU_ITEMS ((uint)(LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2)))

#if defined(FERROGPU_CUDA) || defined(__NV_CL_C_VERSION)
#define FERROGPU_WARPS 1
#define FERROGPU_SLOTS 32
// The value of the item that is `by` places before this one in its warp. The last warp may be short.
FERROGPU_OVERLOAD uint ferrogpu_shuffle_up(uint value, uint by) {
  uint present = FERROGPU_ITEMS - (FERROGPU_ITEM & ~31u), mask = present < 32 ? (1u << present) - 1 : ~0u, result;
  FERROGPU_ASM volatile("shfl.sync.up.b32 %0, %1, %2, 0, %3;" : "=r"(result) : "r"(value), "r"(by), "r"(mask));
  return result;
}
FERROGPU_OVERLOAD ulong ferrogpu_shuffle_up(ulong value, uint by) {
  ulong high = ferrogpu_shuffle_up((uint)(value >> 32), by);
  return high << 32 | ferrogpu_shuffle_up((uint)value, by);
}
// PoCL has no hardware under its sub-groups, and only more barriers.
#elif (defined(cl_khr_subgroups) || defined(cl_intel_subgroups)) && !defined(POCL_DEVICE_ADDRESS_BITS)
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define FERROGPU_SUB_GROUPS 1
#define FERROGPU_SLOTS 256
#else
// Runs of slots stand in for sub-groups, and one item scans each. A processor does best with a single run.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define FERROGPU_RUN FERROGPU_LARGEST_GROUP
#else
#define FERROGPU_RUN 32
#endif
#define FERROGPU_SLOTS (FERROGPU_LARGEST_GROUP + FERROGPU_LARGEST_GROUP / FERROGPU_RUN + 1)
#endif

FERROGPU_OVERLOAD $NUMBER ferrogpu_fold_$FOLD($NUMBER a, $NUMBER b) { return $COMBINED; }
#ifdef FERROGPU_RUN
// Leaves in each slot what came before it, and the run's total behind the items' slots.
FERROGPU_OVERLOAD void ferrogpu_scan_$FOLD(LOCAL_POINTER(ulong) slots, uint start, uint items, $NUMBER total) {
#pragma nounroll
  for (uint slot = start; slot < min(start + FERROGPU_RUN, items); slot++) {
    $NUMBER value = FERROGPU_AS($NUMBER, ($BITS)slots[slot]);
    slots[slot] = FERROGPU_AS($BITS, total);
    total = ferrogpu_fold_$FOLD(total, value);
  }
  slots[FERROGPU_LARGEST_GROUP + start / FERROGPU_RUN] = FERROGPU_AS($BITS, total);
}
#endif
FERROGPU_OVERLOAD $NUMBER ferrogpu_group_$FOLD($NUMBER value, LOCAL_POINTER(ulong) slots, int wanted) {
  const $NUMBER identity = $IDENTITY;
  // `within` covers the earlier items of this sub-group, and `before` the earlier sub-groups.
  $NUMBER within = identity, before = identity, total = identity;
  value = ferrogpu_fold_$FOLD(identity, value);
#if defined(FERROGPU_WARPS)
  uint item = FERROGPU_ITEM, lane = item % 32, warps = (FERROGPU_ITEMS + 31) / 32;
  $NUMBER through = value;
  for (uint by = 1; by < 32; by *= 2) {
    $NUMBER other = FERROGPU_AS($NUMBER, ferrogpu_shuffle_up(FERROGPU_AS($BITS, through), by));
    if (lane >= by) through = ferrogpu_fold_$FOLD(other, through);
  }
  if (wanted != FERROGPU_ALL) {
    $NUMBER other = FERROGPU_AS($NUMBER, ferrogpu_shuffle_up(FERROGPU_AS($BITS, through), 1u));
    if (lane > 0) within = other;
  }
  if (lane == 31 || item == FERROGPU_ITEMS - 1) slots[item / 32] = FERROGPU_AS($BITS, through);
  BARRIER();
  for (uint warp = 0; warp < warps; warp++) {
    if (warp == item / 32) before = total;
    total = ferrogpu_fold_$FOLD(total, FERROGPU_AS($NUMBER, ($BITS)slots[warp]));
  }
  BARRIER();
#elif defined(FERROGPU_SUB_GROUPS)
  uint own = get_sub_group_id(), count = get_num_sub_groups();
  $NUMBER through = sub_group_reduce_$FOLD(value);
  if (wanted != FERROGPU_ALL) within = sub_group_scan_exclusive_$FOLD(value);
  for (uint first = 0; first < count; first += FERROGPU_SLOTS) {
    if (own - first < FERROGPU_SLOTS && get_sub_group_local_id() == 0) slots[own - first] = FERROGPU_AS($BITS, through);
    BARRIER();
    for (uint slot = 0; slot < FERROGPU_SLOTS && first + slot < count; slot++) {
      if (first + slot == own) before = total;
      total = ferrogpu_fold_$FOLD(total, FERROGPU_AS($NUMBER, ($BITS)slots[slot]));
    }
    BARRIER();
  }
#else
  // Outside the barriers an item writes only its own slot, which no other reads there. So the next call may follow at once.
  uint item = FERROGPU_ITEM, items = FERROGPU_ITEMS;
  slots[item] = FERROGPU_AS($BITS, value);
  BARRIER();
  if (item * FERROGPU_RUN < items) ferrogpu_scan_$FOLD(slots, item * FERROGPU_RUN, items, identity);
  BARRIER();
  within = FERROGPU_AS($NUMBER, ($BITS)slots[item]);
  total = FERROGPU_AS($NUMBER, ($BITS)slots[FERROGPU_LARGEST_GROUP]);
#if FERROGPU_RUN < FERROGPU_LARGEST_GROUP
  for (uint run = 1; run * FERROGPU_RUN < items; run++) {
    if (run == item / FERROGPU_RUN) before = total;
    total = ferrogpu_fold_$FOLD(total, FERROGPU_AS($NUMBER, ($BITS)slots[FERROGPU_LARGEST_GROUP + run]));
  }
#endif
#endif
  if (wanted == FERROGPU_INCLUSIVE) within = ferrogpu_fold_$FOLD(within, value);
  return wanted == FERROGPU_ALL ? total : ferrogpu_fold_$FOLD(before, within);
}
