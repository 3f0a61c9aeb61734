# From the repository's root: docker build -f infra/Dockerfile -t metafactor .
# One image contains every service and the CLI.

FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund --prefer-offline
COPY .gitignore LICENSE buf.yaml nx.json tsconfig.base.json tsconfig.json ./
COPY proto proto
COPY tools/build tools/build
COPY libs libs
COPY apps apps
# The steps of `npm run build`, except the library's type declarations, which the image does not need.
RUN npx --no -- nx run-many -t generate && npx --no -- tsx tools/build/bundle.ts
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund --offline
# COPY preserves file modes, and the clone may be readable only by its owner.
RUN rm -rf node_modules/.cache && mkdir data && chmod -R a+rX LICENSE package.json dist

FROM node:26-trixie-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/LICENSE /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
# A new volume inherits its owner from the directory at its mount point.
COPY --from=build --chown=1000:1000 /app/data /data
# A numeric id, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 7410 7411 7412 7413
ENTRYPOINT ["node", "/app/dist/metafactor.js"]
CMD ["--help"]
