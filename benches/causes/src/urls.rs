//! The parts of a URL, as the crate `url` has them.

use url::Url;

/// The scheme, host, port, path, query and fragment.
pub type Parts = (String, String, Option<u16>, String, String, String);

pub fn parts(text: &str) -> Result<Parts, String> {
    let url = Url::parse(text).map_err(|error| error.to_string())?;
    let own = |part: Option<&str>| part.unwrap_or_default().to_owned();
    let (host, path) = (own(url.host_str()), url.path().to_owned());
    Ok((url.scheme().to_owned(), host, url.port(), path, own(url.query()), own(url.fragment())))
}
