//! What all handles share. These take plain numbers, since the Cleaner calls them once the object is gone.

use ferrogpu_engine::{Gpu, Program};

use crate::handles::Handle;

pub fn close(id: i64) {
    Handle(id).close();
}

pub fn is_open(id: i64) -> bool {
    Handle(id).is_open()
}

pub fn close_with_children(id: i64) {
    let handle = Handle(id);
    // Held until its children are gone, so that it is freed last.
    let _value = handle.take();
    for child in handle.children() {
        if child.get::<Gpu>().is_ok() || child.get::<Program>().is_ok() {
            close_with_children(child.0)
        } else {
            child.close()
        }
    }
}
