//! What all handles share. These take plain numbers, since the Cleaner calls them once the object is gone.

use crate::handles::Handle;

pub fn close(id: i64) {
    Handle(id).close();
}

pub fn is_open(id: i64) -> bool {
    Handle(id).is_open()
}

pub fn close_with_children(id: i64) {
    Handle(id).close_with_children();
}

pub fn count() -> usize {
    Handle::count()
}
