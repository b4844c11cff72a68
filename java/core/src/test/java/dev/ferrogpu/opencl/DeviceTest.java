package dev.ferrogpu.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrogpu.Backend;
import dev.ferrogpu.DeviceInfo;
import dev.ferrogpu.testkit.Oracles;
import java.lang.reflect.Array;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DeviceTest {
  @Test
  void hasEveryMemberOfOpenCvsDevice() {
    Set<String> members = new HashSet<>();
    Arrays.stream(Device.class.getFields())
        .forEach(field -> members.add(declare(field, field.getGenericType())));
    for (Method method : Device.class.getMethods()) {
      String parameters =
          Arrays.stream(method.getParameters())
              .map(it -> it.getType().getSimpleName() + " " + it.getName())
              .collect(Collectors.joining(", "));
      members.add(declare(method, method.getGenericReturnType()) + "(" + parameters + ")");
    }
    assertEquals(
        List.of(),
        Oracles.resource(Device.class, "device-members.txt")
            .lines()
            .filter(member -> !members.contains(member))
            .toList());
  }

  private static String declare(Member member, Type type) {
    return (Modifier.isStatic(member.getModifiers()) ? "static " : "")
        + type.getTypeName().replaceAll("\\w+\\.", "")
        + " "
        + member.getName();
  }

  @Test
  void anEmptyDeviceAnswersWithNothing() throws ReflectiveOperationException {
    Device empty = new Device();
    Set<Object> nothing = Set.of(0, 0L, false, "", List.of(), new UUID(0, 0));
    for (Method accessor : DeviceProperties.class.getDeclaredMethods()) {
      if (accessor.getParameterCount() == 0 && Modifier.isPublic(accessor.getModifiers())) {
        Object value = accessor.invoke(empty);
        assertTrue(
            value.getClass().isArray() ? Array.getLength(value) == 0 : nothing.contains(value),
            accessor + " gave " + value);
      }
    }
    assertFalse(empty.has(DeviceQuery.NAME));
    assertEquals(List.of(), empty.platform().devices());
    assertEquals(empty, Device.fromHandle(0));
  }

  @Test
  void copiesAreIndependent() {
    Device first = Device.all().get(0);
    Device copy = new Device(first);
    Device assigned = new Device();
    assertSame(assigned, assigned.put(first));
    first.set(0);
    assertEquals("", first.name());
    assertEquals(0, first.deviceVersionMajor());
    assertEquals(Device.all().get(0), copy);
    assertEquals(copy.name(), assigned.name());
    first.set(copy.ptr());
    assertEquals(copy.properties(), first.properties());
    assertTrue(first.platform().devices().contains(copy));

    Device.getDefault().set(0);
    assertFalse(Device.getDefault().name().isEmpty());
  }

  @Test
  void numbersThatAreNoDeviceAreRefused() {
    Device device = Device.all().get(0);
    for (long handle :
        new long[] {1, -1, 0xdeadbeefL, Long.MAX_VALUE, Long.MIN_VALUE, device.ptr() + 1}) {
      String message =
          assertThrows(IllegalArgumentException.class, () -> device.set(handle)).getMessage();
      assertTrue(
          message.contains("0x" + Long.toHexString(handle) + " is not the cl_device_id"), message);
    }
    assertEquals(Device.all().get(0), device);
  }

  @Test
  void workItemSizesAreCopied() {
    Device device = Device.all().get(0);
    long[] sizes = {-1, -1, -1, -1};
    device.maxWorkItemSizes(sizes);
    device.maxWorkItemSizes()[0] = 0;
    assertArrayEquals(device.maxWorkItemSizes(), Arrays.copyOf(sizes, 3));
    assertEquals(-1, sizes[3]);
    assertThrows(IllegalArgumentException.class, () -> device.maxWorkItemSizes(new long[2]));
  }

  @Test
  void theCommonFactsAreTheDevicesOwn() {
    for (DeviceInfo info : Backend.OPENCL.devices()) {
      Device device = Device.of(info);
      assertEquals(Device.all().get(info.index()), device);
      assertEquals(device.vendorName().strip(), info.vendor());
      assertEquals(device.driverVersion().strip(), info.driverVersion());
      assertEquals(device.globalMemSize(), info.totalMemory());
      assertEquals(device.maxMemAllocSize(), info.maxAllocation());
      assertEquals(device.localMemSize(), info.maxLocalMemory());
      assertEquals(device.maxComputeUnits(), info.computeUnits());
      assertEquals(device.maxWorkGroupSize(), info.maxGroupSize());
      assertArrayEquals(device.maxWorkItemSizes(), info.maxGroupDimensions());
      assertEquals(device.imageSupport(), info.supportsImages());
      assertEquals(device.hostUnifiedMemory(), info.unifiedMemory());
      assertEquals(device.doubleFPConfig() != 0, info.supportsFp64());
    }
  }
}
