// Errors with the codes that Node gives them.

export const coded = <T extends Error>(error: T, code: string): T & { code: string } => Object.assign(error, { code });

export const invalidType = (message: string): TypeError => coded(new TypeError(message), "ERR_INVALID_ARG_TYPE");

export const invalidValue = (message: string): TypeError => coded(new TypeError(message), "ERR_INVALID_ARG_VALUE");

export function unsupported(what: string, reason?: string): Error {
  const message = reason ? `${what} is not supported: ${reason}` : `${what} is not supported`;
  return coded(new Error(message), "ENOSYS");
}
