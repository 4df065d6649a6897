// The classes of `undici.errors` that callers test for.

export { HeadersTimeoutError } from "../../web/dispatchers.ts";

export class UndiciError extends Error {
  override name = "UndiciError";
  code = "UND_ERR";
}

function errorClass(name: string, code: string): typeof UndiciError {
  return class extends UndiciError {
    override name = name;
    override code = code;
  };
}

export const BodyTimeoutError = errorClass("BodyTimeoutError", "UND_ERR_BODY_TIMEOUT");
export const ConnectTimeoutError = errorClass("ConnectTimeoutError", "UND_ERR_CONNECT_TIMEOUT");
export const InvalidArgumentError = errorClass("InvalidArgumentError", "UND_ERR_INVALID_ARG");
export const RequestAbortedError = errorClass("AbortError", "UND_ERR_ABORTED");
export const ResponseError = errorClass("ResponseError", "UND_ERR_RESPONSE");
export const SocketError = errorClass("SocketError", "UND_ERR_SOCKET");
