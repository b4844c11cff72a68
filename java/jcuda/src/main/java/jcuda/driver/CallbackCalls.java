package jcuda.driver;

import static jcuda.driver.CUresult.CUDA_SUCCESS;

import dev.ferrogpu.internal.DriverNatives;
import dev.ferrogpu.internal.JcudaNatives;
import dev.ferrogpu.jcuda.internal.Callbacks;
import dev.ferrogpu.jcuda.internal.Checks;
import dev.ferrogpu.jcuda.internal.Frame;
import dev.ferrogpu.jcuda.internal.Lists;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import jcuda.PointerAccess;
import org.jspecify.annotations.Nullable;

/** The calls that take Java code. A graph keeps its host functions until it and its copies end. */
final class CallbackCalls {
  private record HostFunction(CUhostFn fn, @Nullable Object userData) implements LongUnaryOperator {
    @Override
    public long applyAsLong(long unused) {
      fn.call(userData);
      return 0;
    }
  }

  private CallbackCalls() {}

  static int cuStreamAddCallback(
      @Nullable CUstream hStream, CUstreamCallback callback, @Nullable Object userData, int flags) {
    Checks.present(callback, "callback");
    return Callbacks.afterStream(
        PointerAccess.value(hStream), status -> callback.call(hStream, status, userData), flags);
  }

  static int cuLaunchHostFunc(@Nullable CUstream hStream, CUhostFn fn, @Nullable Object userData) {
    return Callbacks.launch(
        PointerAccess.value(hStream), new HostFunction(Checks.present(fn, "fn"), userData));
  }

  static int cuGraphAddHostNode(
      CUgraphNode phGraphNode,
      CUgraph hGraph,
      CUgraphNode @Nullable [] dependencies,
      long numDependencies,
      CUDA_HOST_NODE_PARAMS nodeParams) {
    long graph = Handles.of(hGraph, "hGraph");
    Checks.present(phGraphNode, "phGraphNode");
    try (Frame frame = Frame.open()) {
      long earlier = Lists.handles(frame, dependencies, numDependencies, "dependencies");
      long id = add(nodeParams);
      long params = place(frame, id);
      int code =
          Handles.receive(
              frame,
              phGraphNode,
              "phGraphNode",
              slot ->
                  DriverNatives.cuGraphAddHostNode(slot, graph, earlier, numDependencies, params));
      return Callbacks.releaseOnFailure(id, code) == CUDA_SUCCESS
          ? Callbacks.giveTo(frame, graph, id)
          : code;
    }
  }

  static int cuGraphHostNodeGetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    Checks.present(nodeParams, "nodeParams");
    try (Frame frame = Frame.open()) {
      long params = frame.allocate(CUDA_HOST_NODE_PARAMS.SIZE);
      int code = DriverNatives.cuGraphHostNodeGetParams(Handles.of(hNode, "hNode"), params);
      if (code == CUDA_SUCCESS) {
        HostFunction function =
            Callbacks.get(idIn(frame, params)) instanceof HostFunction f ? f : null;
        nodeParams.fn = function == null ? null : function.fn();
        nodeParams.userData = function == null ? null : function.userData();
      }
      return code;
    }
  }

  static int cuGraphHostNodeSetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    long node = Handles.of(hNode, "hNode");
    return replace(
        node, nodeParams, params -> DriverNatives.cuGraphHostNodeSetParams(node, params));
  }

  static int cuGraphExecHostNodeSetParams(
      CUgraphExec hGraphExec, CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    long exec = Handles.of(hGraphExec, "hGraphExec");
    long node = Handles.of(hNode, "hNode");
    return replace(
        node, nodeParams, params -> DriverNatives.cuGraphExecHostNodeSetParams(exec, node, params));
  }

  /**
   * A node does not tell its graph, so the new function lives as long as the one that it replaces.
   */
  private static int replace(long node, CUDA_HOST_NODE_PARAMS nodeParams, LongToIntFunction call) {
    long id = add(nodeParams);
    try (Frame frame = Frame.open()) {
      long old = frame.allocate(CUDA_HOST_NODE_PARAMS.SIZE);
      DriverNatives.cuGraphHostNodeGetParams(node, old);
      Callbacks.releaseWith(idIn(frame, old), id);
      return Callbacks.releaseOnFailure(id, call.applyAsInt(place(frame, id)));
    }
  }

  private static long add(CUDA_HOST_NODE_PARAMS nodeParams) {
    CUhostFn fn = Checks.present(Checks.present(nodeParams, "nodeParams").fn, "nodeParams.fn");
    return Callbacks.add(new HostFunction(fn, nodeParams.userData), false);
  }

  private static long place(Frame frame, long id) {
    long params = frame.allocate(CUDA_HOST_NODE_PARAMS.SIZE);
    frame.putLong(params + CUDA_HOST_NODE_PARAMS.fnOffset, Callbacks.HOST_FUNCTION);
    frame.putLong(params + CUDA_HOST_NODE_PARAMS.userDataOffset, id);
    return params;
  }

  private static long idIn(Frame frame, long params) {
    boolean ours =
        frame.getLong(params + CUDA_HOST_NODE_PARAMS.fnOffset) == Callbacks.HOST_FUNCTION;
    return ours ? frame.getLong(params + CUDA_HOST_NODE_PARAMS.userDataOffset) : 0;
  }

  static int cuOccupancyMaxPotentialBlockSize(
      int[] minGridSize,
      int[] blockSize,
      CUfunction func,
      @Nullable CUoccupancyB2DSize blockSizeToDynamicSMemSize,
      long dynamicSMemSize,
      int blockSizeLimit) {
    int flags = CUoccupancy_flags.CU_OCCUPANCY_DEFAULT;
    return cuOccupancyMaxPotentialBlockSizeWithFlags(
        minGridSize,
        blockSize,
        func,
        blockSizeToDynamicSMemSize,
        dynamicSMemSize,
        blockSizeLimit,
        flags);
  }

  static int cuOccupancyMaxPotentialBlockSizeWithFlags(
      int[] minGridSize,
      int[] blockSize,
      CUfunction func,
      @Nullable CUoccupancyB2DSize blockSizeToDynamicSMemSize,
      long dynamicSMemSize,
      int blockSizeLimit,
      int flags) {
    Checks.holds(minGridSize, 1, "minGridSize");
    Checks.holds(blockSize, 1, "blockSize");
    long kernel = Handles.of(func, "func");
    long id =
        blockSizeToDynamicSMemSize == null
            ? 0
            : Callbacks.add(threads -> blockSizeToDynamicSMemSize.call((int) threads), false);
    try (Frame frame = Frame.open()) {
      long grid = frame.allocate(4);
      long block = frame.allocate(4);
      long function = id == 0 ? 0 : Callbacks.OCCUPANCY_FUNCTION;
      JcudaNatives.selectOccupancyCallback(id);
      int code =
          DriverNatives.cuOccupancyMaxPotentialBlockSizeWithFlags(
              grid, block, kernel, function, dynamicSMemSize, blockSizeLimit, flags);
      minGridSize[0] = frame.getInt(grid);
      blockSize[0] = frame.getInt(block);
      return code;
    } finally {
      Callbacks.release(id);
    }
  }
}
