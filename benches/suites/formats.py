"""Each format at about 100 MB, against its usual Python loader and PyDMD's fit"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import peer
import storage as s
from harness import Bench, in_child
from table import Row
from waves import Array, Waves

RANK = 11
DOUBLES = Waves(300, 420, 101, RANK)
SINGLES = Waves(420, 600, 101, RANK, dtype="float32")
BYTES = Waves(800, 1250, 101, RANK, dtype="uint8")
# Pictures shrink when compressed, unless they are as noisy as a camera's.
GRAINY = replace(BYTES, noise=0.3)


@dataclass(frozen=True)
class Format:
    name: str
    file: str
    waves: Waves
    write: Callable[[Path, Array], None]
    library: str
    load: peer.Loader
    tolerance: float = 1e-8

    def make(self, path: Path, scale: float) -> None:
        self.write(path, self.waves.scaled(scale).array())
        # Writing back to the disk later would disturb the timings.
        os.sync()


# fmt: off
FORMATS = [
    Format("NumPy .npy", "u.npy", DOUBLES, s.write_npy, "NumPy", s.load_npy),
    Format("NumPy .npz", "u.npz", DOUBLES, partial(s.write_npz, compress=False), "NumPy", s.load_npz),
    Format("NumPy .npz, deflate", "u.npz", DOUBLES, partial(s.write_npz, compress=True), "NumPy", s.load_npz),
    Format("MATLAB v5", "u.mat", DOUBLES, partial(s.write_mat, compress=False), "SciPy", s.load_mat),
    Format("MATLAB v7", "u.mat", DOUBLES, partial(s.write_mat, compress=True), "SciPy", s.load_mat),
    Format("MATLAB v7.3", "u.mat", DOUBLES, s.write_mat73, "h5py", s.load_hdf5),
    Format("HDF5", "u.h5", DOUBLES, partial(s.write_hdf5, compress=False), "h5py", s.load_hdf5),
    Format("HDF5, deflate", "u.h5", DOUBLES, partial(s.write_hdf5, compress=True), "h5py", s.load_hdf5),
    Format("NetCDF 3", "u.nc", DOUBLES, partial(s.write_netcdf, version="NETCDF3_CLASSIC"),
           "netCDF4", s.load_netcdf),
    Format("NetCDF 4, deflate", "u.nc", DOUBLES, partial(s.write_netcdf, version="NETCDF4"),
           "netCDF4", s.load_netcdf),
    # PyDMD computes in single precision here.
    Format("TIFF stack, f32", "u.tif", SINGLES, s.write_tiff, "tifffile", s.load_tiff, 1e-4),
    Format("PNG folder", "frames", GRAINY, partial(s.write_pictures, extension="png"),
           "Pillow", s.load_pictures),
    Format("GIF", "u.gif", GRAINY, s.write_gif, "Pillow", s.load_gif),
    # Decoders of lossy formats may round differently.
    Format("JPEG folder", "frames", GRAINY, partial(s.write_pictures, extension="jpg"),
           "Pillow", s.load_pictures, 1e-3),
    Format("H.264 video", "u.mp4", GRAINY, s.write_video, "ffmpeg", s.load_video, 1e-3),
    Format("Table", "u.csv", Waves(10, 10, 120_000, RANK), s.write_table, "pandas", s.load_table),
    Format("Long table", "u.csv", Waves(10, 10, 48_000, RANK), s.write_long_table,
           "pandas", s.load_long_table),
    Format("Folder of matrices", "frames", DOUBLES, s.write_matrices, "NumPy", s.load_matrices),
    Format("Folder of point tables", "frames", Waves(160, 250, 101, RANK), s.write_point_tables,
           "pandas", s.load_point_tables),
]
# fmt: on


def run(bench: Bench) -> Iterator[Row]:
    for kind in (kind for kind in FORMATS if bench.wants(kind.name)):
        with bench.file(kind.file) as path:
            in_child(kind.make, path, bench.scale)
            size = sum(file.stat().st_size for file in path.parent.rglob("*") if file.is_file())
            yield Row(
                f"{kind.name}, {size / 1e6:.0f} MB",
                bench.dmdx("fit", path, "--rank", RANK),
                f"{kind.library} and `DMD.fit`",
                bench.python(peer.fit, path, RANK, kind.load),
                faster=5,
                tolerance=kind.tolerance,
            )
