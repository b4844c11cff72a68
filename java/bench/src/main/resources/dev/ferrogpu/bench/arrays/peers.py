"""The rows of Jobs.java and WholeJobs.java in CuPy, PyTorch and JAX, timed as ArrayBench.java times them. Prints table, entrant:row, microseconds."""
import math
import os
import statistics
import sys
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import cupy as cp
import cupyx.scipy.sparse.linalg as solvers
import numpy as np
import torch
from cupyx.scipy import ndimage, signal, sparse

ROUNDS, ROUND_SECONDS = 5, 0.015
generator = cp.random.default_rng(1)


def seconds_each(job, calls):
    start = time.perf_counter()
    for _ in range(calls):
        job()
    cp.cuda.runtime.deviceSynchronize()
    return (time.perf_counter() - start) / calls


def report(table, entrant, rows):
    for name, job in rows.items():
        seconds_each(job, 1)
        calls = 1 + int(ROUND_SECONDS / seconds_each(job, 1))
        print(table, f"{entrant}:{name}", 1e6 * statistics.median(seconds_each(job, calls) for _ in range(ROUNDS)), sep="\t")


def floats(xp, *shape):
    return xp.from_dlpack(generator.random(shape, dtype=cp.float32) + 1)


def integers(xp, dtype, high, size):
    return xp.from_dlpack(generator.integers(0, high, size).astype(dtype))


def dense(xp, array):
    return cp.ascontiguousarray(array) if xp is cp else array.contiguous()


def call_price(xp, spot, strike, years):
    share = lambda d: xp.tanh((d + d * 0.044715 * d * d) * 0.7978846) * 0.5 + 0.5
    root = xp.sqrt(years) * 0.3
    d = (xp.log(spot / strike) + years * 0.065) / root
    return spot * share(d) - strike * xp.exp(years * -0.02) * share(d - root)


def everyday(xp, n):
    x, y, z, out = (floats(xp, n) for _ in range(4))
    keys, m, is_cupy = integers(xp, cp.int32, 256, n), x.reshape(math.isqrt(n), -1), xp is cp
    host = np.ones(n, np.float32)
    return {
        "copy": lambda: cp.copyto(out, x) if is_cupy else out.copy_(x),
        "a*x+y": lambda: 2 * x + y,
        "option price": lambda: call_price(xp, x, y, z),
        "sum to host": lambda: float(x.sum()),
        "squared distance to host": lambda: float(((x - y) ** 2).sum()),
        "argmax to host": lambda: int(x.argmax()),
        "row sums": lambda: m.sum(1),
        "column sums": lambda: m.sum(0),
        "prefix sum": lambda: x.cumsum(0),
        "filter half": lambda: x[x > 1.5],
        "sort": lambda: xp.sort(x),
        "argsort": lambda: xp.argsort(x),
        "histogram 256": lambda: xp.bincount(keys, minlength=256),
        "transpose": lambda: dense(xp, m.T),
        "normal random": lambda: generator.standard_normal(n, dtype=cp.float32) if is_cupy else out.normal_(),
        "real fft": lambda: xp.fft.rfft(x),
        "matmul": lambda: m @ m,
        "host to host a*x+1": lambda: (2 * cp.asarray(host) + 1).get() if is_cupy else (2 * torch.from_numpy(host).cuda() + 1).cpu(),
    }


def fused(n):
    import jax
    import jax.numpy as jnp

    x, y, z = (jnp.asarray(floats(cp, n).get()) for _ in range(3))
    scaled, price, distance = map(jax.jit, (lambda x, y: 2 * x + y, lambda *a: call_price(jnp, *a), lambda x, y: ((x - y) ** 2).sum()))
    # JAX has a stream of its own, and queues calls on a thread, so each is waited for.
    return {
        "a*x+y": lambda: scaled(x, y).block_until_ready(),
        "option price": lambda: price(x, y, z).block_until_ready(),
        "squared distance to host": lambda: float(distance(x, y)),
    }


def varied(xp):
    x, odd, thin, cube, stack = (floats(xp, *shape) for shape in ([10_000_019], [3001, 3001], [3_000_000, 3], [200, 300, 200], [4096, 16, 16]))
    wide, half = (xp.from_dlpack(cp.from_dlpack(x).astype(dtype)) for dtype in (cp.float64, cp.float16))
    octets, longs = integers(xp, cp.uint8, 256, 50_000_000), integers(xp, cp.int64, 10_000_019, 10_000_019)
    return {
        "float16 a*x+y": lambda: half * 2 + half,
        "uint8 xor": lambda: octets ^ 7,
        "difference of neighbours": lambda: x[1:] - x[:-1],
        "odd matrix + row": lambda: odd + odd[0],
        "odd transpose": lambda: dense(xp, odd.T),
        "n x 3 transpose": lambda: dense(xp, thin.T),
        "uint8 sum": octets.sum,
        "float64 variance": wide.var,
        "odd row sums": lambda: odd.sum(1),
        "odd column maxima": lambda: xp.amax(odd, 0),
        "n x 3 row sums": lambda: thin.sum(1),
        "n x 3 column sums": lambda: thin.sum(0),
        "middle axis argmin": lambda: cube.argmin(1),
        "float64 prefix sum": lambda: wide.cumsum(0),
        "odd prefix sums of rows": lambda: odd.cumsum(1),
        "odd prefix sums of columns": lambda: odd.cumsum(0),
        "prefix sums of short rows": lambda: cube.cumsum(2),
        "take": lambda: x[longs],
        "histogram of floats": lambda: cp.histogram(x, 100, (1, 2)) if xp is cp else x.histc(100, 1, 2),
        "sort 100,000": lambda: xp.sort(x[:100_000]),
        "int64 sort": lambda: xp.sort(longs),
        "sort rows of 3001": lambda: xp.sort(odd, 1),
        "argsort rows of 200": lambda: xp.argsort(cube, 2),
        "unique": lambda: xp.unique(longs),
        "matrix times vector": lambda: odd @ odd[0],
        "4096 products of 16 x 16": lambda: stack @ stack,
        "inverse real fft, 3 axes": lambda: xp.fft.irfftn(cube),
    }


def libraries(xp):
    m, real = floats(xp, 4096, 4096), floats(xp, 1 << 26)
    z = m + 0j
    return {
        "matmul 4096": lambda: m @ m,
        "fft 2^24": lambda: xp.fft.fft(z.reshape(-1)),
        "fft of rows of 1024": lambda: xp.fft.fft(z.reshape(-1, 1024)),
        "fft 4096 x 4096": lambda: xp.fft.fft2(z),
        "real fft 2^26": lambda: xp.fft.rfft(real),
    }


def monte_carlo(steps, paths, rate, sigma):
    noise = generator.standard_normal((steps, paths), dtype=cp.float32)
    returns = noise * (sigma / math.sqrt(steps)) + (rate - sigma * sigma / 2) / steps
    mean_price = (cp.exp(returns.cumsum(0)) * 100).mean(0)
    return math.exp(-rate) * float(cp.maximum(mean_price - 100, 0).mean())


def k_means(points, k, rounds):
    centres = points[:k]
    for _ in range(rounds):
        nearest = cp.square(points[:, None] - centres).sum(2).argmin(1)
        sums = cp.zeros_like(centres)
        cp.add.at(sums, nearest, points)
        centres = sums / cp.maximum(cp.bincount(nearest, minlength=k), 1).astype(cp.float32)[:, None]
    return centres


SMEAR = cp.RawKernel("""
extern "C" __global__ void smear(cudaTextureObject_t rows, const float2 *turns, int angles, int size, float *out) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= size || y >= size) return;
  float middle = size / 2.0f, u = x + 0.5f - middle, v = y + 0.5f - middle, sum = 0;
  for (int a = 0; a < angles; a++) sum += tex2D<float>(rows, middle + u * turns[a].x + v * turns[a].y, a + 0.5f);
  out[y * size + x] = sum * 3.14159265f / angles;
}""", "smear")


def back_projection(angles, size):
    texture, runtime = cp.cuda.texture, cp.cuda.runtime
    rows = texture.CUDAarray(texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat), size, angles)
    sampler = texture.TextureDescriptor([runtime.cudaAddressModeBorder] * 2, runtime.cudaFilterModeLinear, runtime.cudaReadModeElementType)
    sampled = texture.TextureObject(texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=rows), sampler)

    def reconstruct(sinogram, picture):
        ramp = cp.arange(size // 2 + 1, dtype=cp.float32) / size
        rows.copy_from(cp.fft.irfft(cp.fft.rfft(cp.asarray(sinogram)) * ramp, size))
        turns = cp.exp(cp.arange(angles, dtype=cp.float32) * (1j * math.pi / angles))
        out = cp.zeros((size, size), cp.float32)
        SMEAR(((size + 15) // 16,) * 2, (16, 16), (sampled, turns, np.int32(angles), np.int32(size), out))
        out.get(out=picture)

    return reconstruct


def examples():
    points, sinogram, picture = floats(cp, 1 << 20, 8), floats(cp, 720, 512).get(), np.empty((512, 512), np.float32)
    reconstruct = back_projection(720, 512)
    return {
        "Monte Carlo": lambda: monte_carlo(64, 1 << 20, 0.05, 0.2),
        "k-means": lambda: k_means(points, 16, 10).get(),
        "back-projection": lambda: reconstruct(sinogram, picture),
    }


def nearest(xp, vectors, queries):
    unit = lambda rows: rows / xp.sqrt((rows * rows).sum(1))[:, None]
    vectors = unit(vectors)
    if xp is torch:
        return (unit(queries) @ vectors.T).topk(10).values
    # CuPy has no top k, and sorting all the scores at once takes too much memory.
    return cp.concatenate([cp.sort(unit(part) @ vectors.T, 1)[:, -10:].copy() for part in cp.split(queries, 4)])


def principal_components(xp, x, k):
    centred = x - x.mean(0)
    return centred @ xp.linalg.eigh(centred.T @ centred / (len(x) - 1))[1][:, -k:]


def edges(rgb):
    blur = ndimage.gaussian_filter(rgb.astype(cp.float32) @ cp.array([0.299, 0.587, 0.114], cp.float32), 2, mode="nearest")
    steep = cp.hypot(ndimage.sobel(blur, 1, mode="nearest"), ndimage.sobel(blur, 0, mode="nearest")) > 20
    return ndimage.zoom(steep.astype(cp.float32), 1 / 3, order=1, mode="nearest")


def spectrogram(xp, x):
    if xp is torch:
        return torch.stft(x, 1024, 256, window=torch.hann_window(1024, device="cuda"), center=False, return_complex=True).abs()
    return signal.spectrogram(x, window="hann", nperseg=1024, noverlap=768, detrend=False, mode="magnitude")[2]


def join(xp, sold, amounts, listed, prices):
    order = listed.argsort()
    ordered = listed[order]
    at = xp.searchsorted(ordered, sold).clip(0, len(order) - 1)
    found = ordered[at] == sold
    return amounts[found] * prices[order[at[found]]]


def jobs(xp):
    rows, centred, scrambled = 50_000_000, lambda *shape: floats(xp, *shape) - 1.5, lambda keys: keys * 2654435761 % (1 << 32)
    vectors, queries, sound, amounts, prices = centred(1_000_000, 128), centred(1000, 128), centred(1 << 24), centred(rows), centred(rows // 10)
    halves = [xp.from_dlpack(cp.from_dlpack(it).astype(cp.float16)) for it in (vectors, queries)]
    tall = centred(200_000, 64) * xp.from_dlpack(cp.arange(1, 65, dtype=cp.float32))
    targets, near = tall.sum(1) + centred(200_000), integers(xp, cp.int64, 100_000, rows)
    far, sold, listed = near * 1_000_003, scrambled(integers(xp, cp.int64, rows // 5, rows)), scrambled(xp.from_dlpack(cp.arange(rows // 10)))
    means = lambda keys: xp.bincount(keys, amounts) / xp.bincount(keys)
    table = {
        "top 10 of float32": lambda: nearest(xp, vectors, queries),
        "top 10 of float16": lambda: nearest(xp, *halves),
        "least squares": lambda: xp.linalg.lstsq(tall, targets[:, None], rcond=1e-6)[0],
        "principal components": lambda: principal_components(xp, tall, 8),
        "spectrogram": lambda: spectrogram(xp, sound),
        "means by small keys": lambda: means(near),
        "means by any keys": lambda: means(xp.unique(far, return_inverse=True)[1]),
        "join": lambda: join(xp, sold, amounts, listed, prices),
    }
    if xp is cp:
        grid = sparse.diags([-1.0, -1.0, 4.01, -1.0, -1.0], [-1024, -1, 0, 1, 1024], (1 << 20, 1 << 20), "csr")
        charges, picture = centred(1 << 20).astype(cp.float64), integers(cp, cp.uint8, 256, (2160, 3840, 3))
        table["conjugate gradients"] = lambda: solvers.cg(grid, charges, maxiter=100)[0]
        table["edges"] = lambda: edges(picture)
    return {name: lambda job=job: float(job().mean()) for name, job in table.items()}


print("CuPy", cp.__version__, "PyTorch", torch.__version__, file=sys.stderr)
SIZES = {"small": 1 << 12, "large": 1 << 26}
for table in sys.argv[1:]:
    if table == "examples":
        report(table, "cupy", examples())
        continue
    for xp in (cp, torch):
        report(table, xp.__name__, everyday(xp, SIZES[table]) if table in SIZES else {"varied": varied, "libraries": libraries, "jobs": jobs}[table](xp))
for table in filter(SIZES.get, sys.argv[1:]):
    report(table, "jax.jit", fused(SIZES[table]))
