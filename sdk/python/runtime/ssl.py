"""What HTTP libraries need of `ssl` to set themselves up. The host does the TLS, and always verifies."""

from enum import IntEnum, IntFlag
from typing import Any, NoReturn

OPENSSL_VERSION = "OpenSSL 3.0.0 (toolcell's host)"
OPENSSL_VERSION_INFO = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x30000000
HAS_SNI = HAS_ALPN = HAS_TLSv1_2 = HAS_TLSv1_3 = HAS_NEVER_CHECK_COMMON_NAME = True


class VerifyMode(IntEnum):
    CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = 0, 1, 2


class _SSLMethod(IntEnum):
    PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
    PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 3, 4, 5, 16, 17


class TLSVersion(IntEnum):
    MINIMUM_SUPPORTED, MAXIMUM_SUPPORTED = -2, -1
    SSLv3, TLSv1, TLSv1_1, TLSv1_2, TLSv1_3 = range(0x300, 0x305)


class Options(IntFlag):
    OP_NO_SSLv2, OP_LEGACY_SERVER_CONNECT, OP_NO_TICKET, OP_NO_COMPRESSION = 0, 0x4, 0x4000, 0x20000
    OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_2, OP_NO_TLSv1_1, OP_NO_TLSv1_3 = (1 << bit for bit in range(25, 30))


class VerifyFlags(IntFlag):
    VERIFY_DEFAULT, VERIFY_X509_STRICT, VERIFY_X509_TRUSTED_FIRST, VERIFY_X509_PARTIAL_CHAIN = 0, 0x20, 0x8000, 0x80000


class Purpose(IntEnum):
    SERVER_AUTH, CLIENT_AUTH = 129, 130


for _kind in (VerifyMode, _SSLMethod, Options, VerifyFlags):
    globals().update(_kind.__members__)


class SSLError(OSError): ...


class SSLCertVerificationError(SSLError, ValueError): ...


class SSLEOFError(SSLError): ...


class SSLSyscallError(SSLError): ...


class SSLWantReadError(SSLError): ...


class SSLWantWriteError(SSLError): ...


class SSLZeroReturnError(SSLError): ...


CertificateError = SSLCertVerificationError


def _refuse(*_arguments: object, **_options: object) -> NoReturn:
    raise SSLError("a tool has no sockets and no certificate of its own; use urllib, requests or httpx")


class SSLSocket:
    __init__ = _refuse


class SSLObject:
    __init__ = _refuse


class SSLSession:
    __init__ = _refuse


class MemoryBIO:
    __init__ = _refuse


class SSLContext:
    options = Options(0)
    verify_flags = VerifyFlags(0)
    verify_mode = VerifyMode.CERT_REQUIRED
    minimum_version, maximum_version = TLSVersion.TLSv1_2, TLSVersion.MAXIMUM_SUPPORTED
    check_hostname = True
    hostname_checks_common_name = post_handshake_auth = False
    keylog_filename = None

    def __init__(self, protocol: int = _SSLMethod.PROTOCOL_TLS) -> None:
        self.protocol = protocol

    def _leave_to_host(self, *_arguments: object, **_options: object) -> None:
        """The host has its own authorities and ciphers. A request that those do not allow fails."""

    load_default_certs = load_verify_locations = set_default_verify_paths = _leave_to_host
    set_ciphers = set_alpn_protocols = _leave_to_host
    load_cert_chain = wrap_socket = wrap_bio = _refuse


def create_default_context(*_arguments: Any, **_options: Any) -> SSLContext:
    return SSLContext(_SSLMethod.PROTOCOL_TLS_CLIENT)


_create_default_https_context = _create_unverified_context = _create_stdlib_context = create_default_context
get_server_certificate = _refuse
