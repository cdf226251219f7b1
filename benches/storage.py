"""Each file format as its usual Python library writes and loads it.

Writers take frames by height by width. Loaders are of the kind `peer.Loader`.
"""

import subprocess
from pathlib import Path

import h5py
import hdf5storage
import netCDF4
import numpy as np
import pandas as pd
import scipy.io
import tifffile
from PIL import Image, ImageSequence

from waves import Array

DIGITS = "%.5f"
FFMPEG = ["ffmpeg", "-v", "error", "-nostdin"]


def numbered(folder: Path, data: Array, extension: str) -> list[tuple[Path, Array]]:
    folder.mkdir()
    return [(folder / f"frame{index:05}.{extension}", frame) for index, frame in enumerate(data)]


def write_npy(path: Path, data: Array) -> None:
    np.save(path, data)


def load_npy(path: Path) -> Array:
    return np.asarray(np.load(path))


def write_npz(path: Path, data: Array, compress: bool) -> None:
    if compress:
        np.savez_compressed(path, u=data)
    else:
        np.savez(path, u=data)


def load_npz(path: Path) -> Array:
    return np.asarray(np.load(path)["u"])


def write_mat(path: Path, data: Array, compress: bool) -> None:
    scipy.io.savemat(path, {"u": data.transpose(1, 2, 0)}, do_compression=compress)


def load_mat(path: Path) -> Array:
    return np.asarray(scipy.io.loadmat(path)["u"].T)


def write_mat73(path: Path, data: Array) -> None:
    hdf5storage.savemat(str(path), {"u": data.transpose(1, 2, 0)}, store_python_metadata=False)


def write_hdf5(path: Path, data: Array, compress: bool) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("u", data=data, compression="gzip" if compress else None)


def load_hdf5(path: Path) -> Array:
    with h5py.File(path) as file:
        return np.asarray(file["u"][()])


def write_netcdf(path: Path, data: Array, version: str) -> None:
    with netCDF4.Dataset(path, "w", format=version) as file:
        axes = [file.createDimension(*axis) for axis in zip(("time", "y", "x"), data.shape, strict=True)]
        file.createVariable("u", data.dtype, axes, zlib=version == "NETCDF4")[:] = data


def load_netcdf(path: Path) -> Array:
    with netCDF4.Dataset(path) as file:
        return np.asarray(file["u"][:])


def write_tiff(path: Path, data: Array) -> None:
    tifffile.imwrite(path, data, photometric="minisblack")


def load_tiff(path: Path) -> Array:
    return np.asarray(tifffile.imread(path))


def write_pictures(path: Path, data: Array, extension: str) -> None:
    for file, frame in numbered(path, data, extension):
        Image.fromarray(frame).save(file, quality=100)


def load_pictures(path: Path) -> Array:
    return np.stack([np.asarray(Image.open(file)) for file in sorted(path.iterdir())])


def write_gif(path: Path, data: Array) -> None:
    first, *rest = map(Image.fromarray, data)
    first.save(path, save_all=True, append_images=rest, duration=40, optimize=False)


def load_gif(path: Path) -> Array:
    return np.stack([np.asarray(frame.convert("L")) for frame in ImageSequence.Iterator(Image.open(path))])


def write_video(path: Path, data: Array) -> None:
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", f"{data.shape[2]}x{data.shape[1]}", "-i", "-"]
    # 4:2:0 needs even sides.
    even = "crop=trunc(iw/2)*2:trunc(ih/2)*2"
    codec = ["-vf", even, "-c:v", "libx264", "-preset", "veryfast", "-crf", "2", "-pix_fmt", "yuv420p"]
    subprocess.run([*FFMPEG, *source, *codec, str(path)], input=data.tobytes(), check=True)


def load_video(path: Path) -> Array:
    """Through a pipe from ffmpeg, as imageio does it."""
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=width,height", "-of", "csv=p=0", str(path)]
    width, height = map(int, subprocess.check_output(probe).split(b","))
    pixels = subprocess.check_output([*FFMPEG, "-i", str(path), "-f", "rawvideo", "-pix_fmt", "gray", "-"])
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width)


def write_table(path: Path, data: Array) -> None:
    table = pd.DataFrame(data.reshape(len(data), -1)).add_prefix("sensor")
    table.to_csv(path, index_label="time", float_format=DIGITS)


def load_table(path: Path) -> Array:
    return np.asarray(pd.read_csv(path, index_col="time")).T


def write_long_table(path: Path, data: Array) -> None:
    table = pd.DataFrame(data.reshape(len(data), -1)).add_prefix("site")
    column = table.rename_axis(index="time", columns="location").stack().rename("value")
    column.to_csv(path, float_format=DIGITS)


def load_long_table(path: Path) -> Array:
    return np.asarray(pd.read_csv(path).pivot(index="location", columns="time", values="value"))


def write_matrices(path: Path, data: Array) -> None:
    for file, frame in numbered(path, data, "csv"):
        np.savetxt(file, frame, DIGITS, ",")


def load_matrices(path: Path) -> Array:
    return np.stack([np.loadtxt(file, delimiter=",") for file in sorted(path.iterdir())])


def write_point_tables(path: Path, data: Array) -> None:
    y, x = np.indices(data.shape[1:]).reshape(2, -1) / 100
    for file, frame in numbered(path, data, "csv"):
        np.savetxt(file, np.column_stack([x, y, frame.ravel()]), DIGITS, ",", header="x,y,u", comments="")


def load_point_tables(path: Path) -> Array:
    return np.stack([pd.read_csv(file)["u"].to_numpy() for file in sorted(path.iterdir())]).T
