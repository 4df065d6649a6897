//! Converts between the workspace's types and WASI's.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorStat, DescriptorType, ErrorCode, MetadataHashValue, NewTimestamp,
};

use crate::base::os::Errno;
use crate::workspace::{FsError, FsResult, Kind, Stat};

pub fn error_code(FsError(number): FsError) -> ErrorCode {
    match number {
        Errno::DQUOT => ErrorCode::Quota,
        Errno::MFILE | Errno::NFILE => ErrorCode::InsufficientMemory,
        Errno::ISDIR => ErrorCode::IsDirectory,
        _ => std::io::Error::from(number).into(),
    }
}

pub fn descriptor_type(kind: Kind) -> DescriptorType {
    match kind {
        Kind::File => DescriptorType::RegularFile,
        Kind::Dir => DescriptorType::Directory,
        Kind::Link => DescriptorType::SymbolicLink,
        Kind::Other => DescriptorType::Unknown,
    }
}

pub fn descriptor_stat(stat: Stat) -> DescriptorStat {
    let since_epoch = stat.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let time = Some(Datetime { seconds: since_epoch.as_secs(), nanoseconds: since_epoch.subsec_nanos() });
    DescriptorStat {
        type_: descriptor_type(stat.kind),
        link_count: 1,
        size: stat.size,
        data_access_timestamp: time,
        data_modification_timestamp: time,
        status_change_timestamp: time,
    }
}

/// libc uses this as the inode number, so it follows the file's identity and nothing else.
pub fn metadata_hash(identity: (u64, u64)) -> MetadataHashValue {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    let lower = KEY.hash_one(identity);
    MetadataHashValue { lower, upper: !lower }
}

pub fn new_time(time: NewTimestamp) -> FsResult<Option<SystemTime>> {
    match time {
        NewTimestamp::NoChange => Ok(None),
        NewTimestamp::Now => Ok(Some(SystemTime::now())),
        NewTimestamp::Timestamp(Datetime { seconds, nanoseconds }) if seconds <= u32::MAX.into() => {
            Ok(Some(SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds)))
        }
        NewTimestamp::Timestamp(_) => Err(Errno::OVERFLOW.into()),
    }
}
