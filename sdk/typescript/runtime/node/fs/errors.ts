// WASI's error codes as Node's errors.

const ERRORS: Record<string, [code: string, errno: number, text: string]> = {
  access: ["EACCES", 13, "permission denied"],
  "bad-descriptor": ["EBADF", 9, "bad file descriptor"],
  busy: ["EBUSY", 16, "resource busy or locked"],
  "cross-device": ["EXDEV", 18, "cross-device link not permitted"],
  exist: ["EEXIST", 17, "file already exists"],
  "file-too-large": ["EFBIG", 27, "file too large"],
  "insufficient-space": ["ENOSPC", 28, "no space left on device"],
  invalid: ["EINVAL", 22, "invalid argument"],
  io: ["EIO", 5, "i/o error"],
  "is-directory": ["EISDIR", 21, "illegal operation on a directory"],
  loop: ["ELOOP", 40, "too many symbolic links encountered"],
  "name-too-long": ["ENAMETOOLONG", 36, "name too long"],
  "no-entry": ["ENOENT", 2, "no such file or directory"],
  "not-directory": ["ENOTDIR", 20, "not a directory"],
  "not-empty": ["ENOTEMPTY", 39, "directory not empty"],
  "not-permitted": ["EPERM", 1, "operation not permitted"],
  quota: ["EDQUOT", 122, "disk quota exceeded"],
  "read-only": ["EROFS", 30, "read-only file system"],
  unsupported: ["ENOTSUP", 95, "operation not supported"],
};

export const ERRNOS = Object.fromEntries(Object.values(ERRORS).map(([code, errno]) => [code, errno]));

export function fsError(wasiCode: string, syscall: string, path: unknown, detail?: string): Error {
  const [code, errno, text] = ERRORS[wasiCode] ?? ERRORS.io;
  const error = new Error(`${code}: ${detail ?? text}, ${syscall} '${path}'`);
  return Object.assign(error, { code, errno: -errno, syscall, path: String(path) });
}

export function attempt<T>(syscall: string, path: unknown, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const wasiCode = Object(error).payload;
    throw typeof wasiCode === "string" ? fsError(wasiCode, syscall, path) : error;
  }
}

export const hasCode = (error: unknown, ...codes: string[]): boolean => codes.includes(Object(error).code);
