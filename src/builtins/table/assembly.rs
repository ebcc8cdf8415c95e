//! The macros that put the files of the table together, so that each row is named only once.

/// Defines a file's `ROWS`, and a macro `operations` that hands their names to [`collect_operations`].
macro_rules! rows {
    ($($(#[$doc:meta])* $operation:ident: $row:expr,)*) => {
        pub(super) const ROWS: &[Row] = &[$($row),*];

        macro_rules! operations {
            ($files:tt $earlier:tt) => {
                collect_operations! { $files $earlier [$($(#[$doc])* $operation,)*] }
            };
        }
        pub(super) use operations;
    };
}

/// Defines `Operation`. It takes the files still to be asked, the names so far, and the last
/// file's answer.
macro_rules! collect_operations {
    ([$file:ident $($others:ident)*] [$($earlier:tt)*] [$($latest:tt)*]) => {
        self::$file::operations! { [$($others)*] [$($earlier)* $($latest)*] }
    };
    ([] [$($(#[$doc:meta])* $operation:ident,)*] []) => {
        /// What a builtin does, whatever it is called and whatever its types.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operation { $($(#[$doc])* $operation),* }

        impl Operation {
            pub const ALL: &[Operation] = &[$(Operation::$operation),*];
        }
    };
    ([] [$($earlier:tt)*] [$($latest:tt)+]) => {
        collect_operations! { [] [$($earlier)* $($latest)+] [] }
    };
}

/// Defines `Topic`, `Operation` and the way from an operation to its row.
macro_rules! topics {
    ($($topic:ident: $file:ident,)*) => {
        /// A family of operations, whose rows are one file of the table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Topic { $($topic),* }

        collect_operations! { [$($file)*] [] [] }

        /// In the order of the operations.
        static ROWS: [Row; Operation::ALL.len()] = {
            let mut rows = [opaque(&[]); Operation::ALL.len()];
            let mut filled = 0;
            $(
                let first = filled;
                while filled < first + self::$file::ROWS.len() {
                    rows[filled] = Row { topic: Topic::$topic, ..self::$file::ROWS[filled - first] };
                    filled += 1;
                }
            )*
            rows
        };

        impl Operation {
            #[inline]
            pub(super) fn row(self) -> &'static Row {
                &ROWS[self as usize]
            }

            #[inline]
            pub fn topic(self) -> Topic {
                self.row().topic
            }
        }
    };
}
