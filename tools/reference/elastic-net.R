# Reference values for the elastic net, from glmnet 5.0 on simulated studies.
#
#   Rscript tools/reference/elastic-net.R > libs/methods/elastic-net/src/test/reference.json
library(glmnet)
source("tools/reference/json.R")
set.seed(1)

# Three studies with different baseline hazards and many tied times. The second lacks three genes.
study <- rep(1:3, c(31, 40, 25))
n <- length(study)
risk <- rnorm(n)
x <- sapply(1:12, function(gene) rnorm(n) + risk * c(1, -0.6, 0.3, 0)[(gene - 1) %% 4 + 1])
for (level in 1:3) x[study == level, ] <- scale(x[study == level, ])
x <- round(x, 2)
x[study == 2, 1:3] <- 0
death <- rexp(n, c(0.2, 0.04, 0.1)[study] * exp(0.9 * risk))
censoring_time <- runif(n, 1, 12)
years <- ceiling(pmin(death, censoring_time))
events <- as.numeric(death <= censoring_time)
fold <- sample(rep(1:4, length.out = n))
y <- stratifySurv(survival::Surv(years, events), study)
penalties <- c(0.1, 0.03, 0.003)
control <- list(thresh = 1e-18, epsnr = 1e-14, mxitnr = 1000, fdev = 0)

fit_cox <- function(fit, ...) {
  fit(x, y, family = "cox", cox.ties = "breslow", standardize = FALSE, control = control, ...)
}

# glmnet rescales `penalty.factor` to a mean of 1, which `lambda` undoes.
fit_logistic <- function(alpha) {
  factors <- c(rep(1, ncol(x)), 0, 0)
  glmnet(
    cbind(x, study == 2, study == 3), events, family = "binomial", alpha = alpha, standardize = FALSE,
    lambda = penalties * mean(factors), penalty.factor = factors, control = control
  )
}

list_coefficients <- function(fit) lapply(seq_along(penalties), function(i) unname(fit$beta[1:ncol(x), i]))
fits <- lapply(c(1, 0.5), function(alpha) list(
  alpha = alpha,
  cox = list_coefficients(fit_cox(glmnet, alpha = alpha, lambda = penalties)),
  logistic = list_coefficients(fit_logistic(alpha))
))

path <- fit_cox(glmnet, alpha = 0.5)$lambda
tuned <- fit_cox(cv.glmnet, alpha = 0.5, lambda = path, foldid = fold, keep = TRUE)
cat(to_json(list(
  study = study, years = years, events = events, fold = fold,
  genes = lapply(1:ncol(x), function(gene) x[, gene]),
  penalties = penalties, fits = fits,
  tuned = list(
    penalty = tuned$lambda.min,
    coefficients = as.vector(coef(tuned, s = "lambda.min")),
    crossFittedRisk = round(unname(tuned$fit.preval[, tuned$index[1]]), 5)
  )
)))
