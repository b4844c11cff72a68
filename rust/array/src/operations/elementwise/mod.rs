//! The element-wise operations. Each gives a new array at once, and computes nothing until a value is needed. Shapes
//! broadcast and types promote as in NumPy 2: a Java number takes the array's precision, and an integer must fit the
//! array's type. The names are those of Kotlin's operators where it has one.

mod compositions;
