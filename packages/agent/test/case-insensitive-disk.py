"""Mounts BACKING at MOUNT as a disk that keeps the case of names and ignores it, as a Mac's does."""
import os
import sys

from fusepy import FUSE, Operations

backing, mount = sys.argv[1:]
FIELDS = ("st_mode", "st_ino", "st_nlink", "st_size", "st_uid", "st_gid", "st_atime", "st_mtime", "st_ctime")


def real(path):
    found = backing
    for name in filter(None, path.split("/")):
        names = os.listdir(found) if os.path.isdir(found) else []
        found = os.path.join(found, next((other for other in names if other.lower() == name.lower()), name))
    return found


class CaseInsensitive(Operations):
    def getattr(self, path, fh=None):
        stats = os.lstat(real(path))
        return {field: getattr(stats, field) for field in FIELDS}

    def readdir(self, path, fh):
        return [".", "..", *os.listdir(real(path))]

    def rename(self, old, new):
        os.rename(real(old), real(new))
        os.rename(real(new), os.path.join(real(os.path.dirname(new)), os.path.basename(new)))

    def create(self, path, mode, fi=None):
        return os.open(real(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(real(path), flags)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)

    def truncate(self, path, length, fh=None):
        os.truncate(real(path), length)

    def chmod(self, path, mode):
        os.chmod(real(path), mode)

    def mkdir(self, path, mode):
        os.mkdir(real(path), mode)

    def rmdir(self, path):
        os.rmdir(real(path))

    def unlink(self, path):
        os.unlink(real(path))


FUSE(CaseInsensitive(), mount, foreground=True, nothreads=True, entry_timeout=0, attr_timeout=0)
