//! Listing the threads of this process.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr;

use windows_sys::Win32::Foundation::{HANDLE, STATUS_NO_MORE_ENTRIES, WAIT_TIMEOUT};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetCurrentThreadId, GetThreadId, THREAD_QUERY_LIMITED_INFORMATION,
    THREAD_SYNCHRONIZE, WaitForSingleObject,
};

#[link(name = "ntdll")]
unsafe extern "system" {
    /// Tool Help would copy every thread of the machine, and this is asked after each call.
    fn NtGetNextThread(
        process: HANDLE,
        last: HANDLE,
        access: u32,
        attributes: u32,
        flags: u32,
        next: *mut HANDLE,
    ) -> i32;
}

pub(crate) fn this_thread() -> u32 {
    // SAFETY: it takes no pointer.
    unsafe { GetCurrentThreadId() }
}

/// Those that have not ended.
pub(crate) fn thread_ids() -> Option<Vec<u32>> {
    let (mut ids, mut last) = (Vec::new(), None::<OwnedHandle>);
    let access = THREAD_QUERY_LIMITED_INFORMATION | THREAD_SYNCHRONIZE;
    loop {
        let mut next = ptr::null_mut();
        let after = last.as_ref().map_or(ptr::null_mut(), AsRawHandle::as_raw_handle);
        // SAFETY: the last handle is open or null, and the next one is new if the call succeeds.
        unsafe {
            match NtGetNextThread(GetCurrentProcess(), after, access, 0, 0, &mut next) {
                0 => last = Some(OwnedHandle::from_raw_handle(next)),
                status => return (status == STATUS_NO_MORE_ENTRIES).then_some(ids),
            }
            if WaitForSingleObject(next, 0) == WAIT_TIMEOUT {
                ids.push(GetThreadId(next));
            }
        }
    }
}
