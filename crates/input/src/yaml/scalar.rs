//! What an unquoted YAML scalar means to kubectl, which reads YAML 1.1.

use serde_json::{Number, Value};

/// None if the scalar is text.
pub fn resolve(plain: &str) -> Option<Value> {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false.into()),
        _ if plain.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) => {
            let digits = plain.replace('_', "");
            // PyYAML leaves a padded hash such as 00000009 or 000001e3 unquoted, and means it as text.
            let is_padded = digits.starts_with("00") && !digits.contains('.');
            integer(&digits).or_else(|| float(&digits).filter(|_| !is_padded)).map(Value::Number)
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Number::from_i128(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// kubectl sends `2.0` as `2`, so it is a valid count.
fn float(text: &str) -> Option<Number> {
    let number: f64 = text.parse().ok()?;
    if number.fract() == 0.0 && number.abs() < 1e18 { Some((number as i64).into()) } else { Number::from_f64(number) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn scalars_mean_what_they_mean_to_kubectl() {
        let typed = [
            ("yes", json!(true)),
            ("off", json!(false)),
            ("010", json!(8)),
            ("09", json!(9)),
            ("0x1F", json!(31)),
            ("1_000", json!(1000)),
            ("-3", json!(-3)),
            ("2.0", json!(2)),
            ("1e3", json!(1000)),
            (".5", json!(0.5)),
            ("~", Value::Null),
        ];
        for (text, value) in typed {
            assert_eq!(resolve(text), Some(value), "{text}");
        }
        for text in [
            "yEs",
            "100m",
            "1.2.3",
            "2026-01-01",
            "12:30",
            "-",
            "+inf",
            "1e999",
            "--1",
            "-+1",
            "0000000008",
            "00000001e3",
        ] {
            assert_eq!(resolve(text), None, "{text}");
        }
    }
}
