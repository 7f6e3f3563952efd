//! A network and a few folders that only this process and its children have.

use std::path::PathBuf;
use std::{fs, io};

use rustix::mount::{MountPropagationFlags, mount_bind, mount_change};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketType, recv, send, socket};
use rustix::process::{getegid, geteuid};
use rustix::thread::UnshareFlags;

/// After a failure the process may be half way in, and is of no more use.
pub fn enter(covers: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    #[allow(deprecated, reason = "only unsharing the table of open files is unsafe")]
    let unshare = rustix::thread::unshare;
    let (wanted, user, group) = (UnshareFlags::NEWNET | UnshareFlags::NEWNS, geteuid(), getegid());
    // In a namespace of users, root would lose its way into the folders of the others.
    if unshare(wanted).is_err() {
        unshare(wanted | UnshareFlags::NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
        fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    }
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    covers.iter().try_for_each(|(cover, covered)| mount_bind(cover, covered))?;
    raise_loopback()
}

/// As `ip link set lo up` does: with an `nlmsghdr` and an `ifinfomsg`.
fn raise_loopback() -> io::Result<()> {
    const LOOPBACK: u32 = 1;
    let (flags, up) = ((libc::NLM_F_REQUEST | libc::NLM_F_ACK) as u16, libc::IFF_UP as u32);
    let mut request = Vec::from(32_u32.to_ne_bytes());
    request.extend([libc::RTM_NEWLINK, flags].into_iter().flat_map(u16::to_ne_bytes));
    request.extend([0, 0, 0, LOOPBACK, up, up].into_iter().flat_map(u32::to_ne_bytes));
    let kernel = socket(AddressFamily::NETLINK, SocketType::RAW, None)?;
    send(&kernel, &request, SendFlags::empty())?;
    let mut reply = [0; 20];
    recv(&kernel, &mut reply, RecvFlags::empty())?;
    match i32::from_ne_bytes([reply[16], reply[17], reply[18], reply[19]]) {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(-error)),
    }
}
