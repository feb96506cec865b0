packages:
  - apps/*
  - packages/*

engineStrict: true
savePrefix: ""

onlyBuiltDependencies:
  - esbuild
ignoredBuiltDependencies:
  - msw
