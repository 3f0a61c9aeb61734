# Reference values for libs/methods/normalize, from limma, edgeR, affy and impute on simulated inputs.
#
#   Rscript tools/reference/normalize.R | gzip -9n > libs/methods/normalize/src/test/reference.json.gz
suppressMessages({
  library(edgeR)
  library(affy)
  library(impute)
})
set.seed(1)
values <- list()

# Arrays with different scales, ties and missing values.
x <- round(matrix(rnorm(1200, 8, 2), 200) * rep(runif(6, 0.8, 1.2), each = 200), 1)
gappy <- replace(x, sample(1200, 60), NA)
values$arrays <- x
values$quantiles <- normalizeQuantiles(x)
values$gappy <- gappy
values$gappyQuantiles <- normalizeQuantiles(gappy)

# Jitter removes ties, which would make the choice of neighbours ambiguous.
values$incomplete <- round(gappy + rnorm(1200, 0, 0.05), 5)
invisible(capture.output(values$imputed <- impute.knn(values$incomplete, maxp = 200)$data))
set.seed(2)

# Libraries of different depths. In three, a tenth of the genes have 8-fold counts.
means <- outer(exp(rnorm(600, 3, 2.5)), runif(8, 0.4, 2))
means[1:60, 1:3] <- 8 * means[1:60, 1:3]
counts <- matrix(rnbinom(length(means), mu = means, size = 8), 600)
design <- cbind(treated = rep(1:0, c(3, 5)))
values$counts <- counts
values$design <- design
values$factors <- calcNormFactors(counts)
values$logCpm <- cpm(calcNormFactors(DGEList(counts)), log = TRUE)
values$kept <- as.numeric(filterByExpr(counts, cbind(1, design)))

# A two-channel array with intensity-dependent dye bias, and some spots at or below zero.
level <- runif(1500, 5, 15)
ratio <- 2 / (level - 3) + rt(1500, 3) / 4
red <- replace(round(2^(level + ratio / 2)), 1:5, 0)
green <- replace(round(2^(level - ratio / 2)), 4:9, -3)
values$channels <- cbind(red, green)
values$ratios <- normalizeWithinArrays(
  new("RGList", list(R = cbind(red), G = cbind(green))),
  method = "loess", bc.method = "none"
)$M

# The three steps of affy::rma, one at a time, on 150 probe sets of 11 probes.
set <- rep(1:150, each = 11)
signal <- 2^(rnorm(150, 6, 2.5)[set] + rnorm(1650, 0, 0.7) + matrix(rnorm(150 * 5, 0, 0.4), 150)[set, ])
probes <- round(signal * rep(runif(5, 0.7, 1.4), each = 1650) + rnorm(length(signal), 100, 12), 1)
corrected <- preprocessCore::rma.background.correct(probes)
normalized <- preprocessCore::normalize.quantiles(corrected)
values$probes <- probes
values$corrected <- corrected[, 1]
values$rma <- t(sapply(1:150, function(k) {
  suppressWarnings(generateExprVal.method.medianpolish(normalized[set == k, ])$exprs)
}))

format_rows <- function(x) {
  cells <- apply(as.matrix(x), 1, function(row) {
    paste(ifelse(is.na(row), "null", sprintf("%.13g", row)), collapse = ",")
  })
  sprintf("[%s]", paste0("[", cells, "]", collapse = ","))
}
cat(sprintf("{%s}\n", paste0('"', names(values), '":', sapply(values, format_rows), collapse = ",")))
