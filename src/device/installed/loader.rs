//! The OpenCL loader, which is opened at run time so that respin starts without one.
//!
//! Only the calls that list and describe devices are made. Their types are those of `CL/cl.h`.

#![allow(unsafe_code, reason = "the boundary to a C library")]

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use libloading::Library;

#[cfg(windows)]
const NAMES: &[&str] = &["OpenCL.dll"];
#[cfg(target_os = "macos")]
const NAMES: &[&str] = &["libOpenCL.1.dylib", "/System/Library/Frameworks/OpenCL.framework/OpenCL"];
#[cfg(not(any(windows, target_os = "macos")))]
const NAMES: &[&str] = &["libOpenCL.so.1", "libOpenCL.so"];

const CL_SUCCESS: i32 = 0;
const CL_DEVICE_TYPE_ALL: u64 = 0xffff_ffff;

/// A driver that claims more than these is broken.
const MAX_HANDLES: u32 = 1 << 12;
const MAX_ANSWER_BYTES: usize = 1 << 20;

type Handle = *mut c_void;
type GetPlatformIds = unsafe extern "system" fn(u32, *mut Handle, *mut u32) -> i32;
type GetDeviceIds = unsafe extern "system" fn(Handle, u64, u32, *mut Handle, *mut u32) -> i32;
type GetInfo = unsafe extern "system" fn(Handle, u32, usize, *mut c_void, *mut usize) -> i32;

/// The loader's functions. It is never unloaded, as drivers may have started threads.
pub struct Loader {
    get_platform_ids: GetPlatformIds,
    get_device_ids: GetDeviceIds,
    get_platform_info: GetInfo,
    get_device_info: GetInfo,
}

/// A platform or a device, with the function that describes its kind. Only a [`Loader`] makes one.
#[derive(Clone, Copy)]
pub struct Object {
    handle: Handle,
    get_info: GetInfo,
}

/// A device, and the platform that it belongs to.
pub struct Found {
    pub platform: Object,
    pub device: Object,
}

impl Loader {
    /// `None` if the system has none.
    pub fn open() -> Option<Loader> {
        NAMES.iter().find_map(|name| Loader::open_named(name).ok())
    }

    fn open_named(name: &str) -> Result<Loader, libloading::Error> {
        // SAFETY: A library of this name is an OpenCL loader, which any program may load, and whose
        // functions have these types. They stay valid, as the library is not dropped.
        unsafe {
            let library = ManuallyDrop::new(Library::new(name)?);
            Ok(Loader {
                get_platform_ids: *library.get("clGetPlatformIDs")?,
                get_device_ids: *library.get("clGetDeviceIDs")?,
                get_platform_info: *library.get("clGetPlatformInfo")?,
                get_device_info: *library.get("clGetDeviceInfo")?,
            })
        }
    }

    /// The devices of all platforms, in the loader's order.
    pub fn devices(&self) -> Vec<Found> {
        // SAFETY: `list` passes pointers as the function wants them.
        let platforms =
            list(|room, ids, count| unsafe { (self.get_platform_ids)(room, ids, count) });
        let mut found = Vec::new();
        for platform in platforms {
            // SAFETY: Likewise, and the platform is one that the loader has listed.
            let devices = list(|room, ids, count| unsafe {
                (self.get_device_ids)(platform, CL_DEVICE_TYPE_ALL, room, ids, count)
            });
            found.extend(devices.into_iter().map(|device| Found {
                platform: Object { handle: platform, get_info: self.get_platform_info },
                device: Object { handle: device, get_info: self.get_device_info },
            }));
        }
        found
    }
}

/// Asks for the number of handles, and then for the handles. `get` receives how many there is room
/// for, a pointer to that room or null, and a pointer for the number or null. Having none is an
/// error to OpenCL, so every error counts as none.
fn list(get: impl Fn(u32, *mut Handle, *mut u32) -> i32) -> Vec<Handle> {
    let mut count = 0;
    if get(0, null_mut(), &raw mut count) != CL_SUCCESS || !(1..=MAX_HANDLES).contains(&count) {
        return Vec::new();
    }
    let mut handles = vec![null_mut(); count as usize];
    if get(count, handles.as_mut_ptr(), null_mut()) != CL_SUCCESS {
        return Vec::new();
    }
    handles.retain(|handle| !handle.is_null());
    handles
}

impl Object {
    /// The bytes of the answer to a query, or `None` if the driver does not know the query.
    pub fn info(self, query: u32) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: The handle is of the function's kind, and only the size is asked for.
        let status = unsafe { (self.get_info)(self.handle, query, 0, null_mut(), &raw mut size) };
        if status != CL_SUCCESS || !(1..=MAX_ANSWER_BYTES).contains(&size) {
            return None;
        }
        // Drivers store numbers into the buffer as such, so it is made of aligned words.
        let mut words = vec![0_u64; size.div_ceil(size_of::<u64>())];
        let buffer = words.as_mut_ptr().cast();
        // SAFETY: Likewise, and the buffer has room for `size` bytes.
        let status = unsafe { (self.get_info)(self.handle, query, size, buffer, null_mut()) };
        let bytes = words.into_iter().flat_map(u64::to_ne_bytes).take(size);
        (status == CL_SUCCESS).then(|| bytes.collect())
    }
}
