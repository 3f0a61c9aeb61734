# Writes lists and numbers as JSON, to 15 digits.
to_json <- function(x) {
  if (is.character(x)) return(sprintf('"%s"', x))
  if (is.list(x) && !is.null(names(x))) {
    return(sprintf("{%s}", paste0('"', names(x), '":', sapply(x, to_json), collapse = ",")))
  }
  items <- if (is.list(x)) sapply(x, to_json) else sprintf("%.15g", x)
  if (!is.list(x) && length(x) == 1) items else sprintf("[%s]", paste(items, collapse = ","))
}
