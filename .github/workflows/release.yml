# A tag vX.Y.Z builds the library for every platform, signs the artifacts and hands them to
# Maven Central, where they wait for a maintainer to press Publish.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  macos:
    strategy:
      matrix:
        include:
          - { platform: macos-aarch64, target: aarch64-apple-darwin }
          - { platform: macos-x86_64, target: x86_64-apple-darwin }
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.target }}
      - run: cargo build --locked --release -p ferrogpu-jni --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/${{ matrix.target }}/release/libferrogpu.dylib
          if-no-files-found: error

  publish:
    needs: macos
    runs-on: ubuntu-24.04
    environment: release
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/libraries
      - name: Build and sign
        env:
          ORG_GRADLE_PROJECT_signingKey: ${{ secrets.SIGNING_KEY }}
          ORG_GRADLE_PROJECT_signingPassword: ${{ secrets.SIGNING_PASSWORD }}
        run: |
          . scripts/tools.sh
          need_cross_tools
          ./gradlew -Pportable -PotherLibraries="$RUNNER_TEMP/libraries" \
            -PprojectUrl="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" publishAllPublicationsToStagingRepository
          cd build/staging
          zip -qr ../central.zip . -x '*maven-metadata*'
      - name: Upload to Maven Central
        env:
          CENTRAL_TOKEN: ${{ secrets.CENTRAL_TOKEN }}
        run: |
          curl --fail-with-body --header "Authorization: Bearer $CENTRAL_TOKEN" --form bundle=@build/central.zip \
            "https://central.sonatype.com/api/v1/publisher/upload?name=ferrogpu-$GITHUB_REF_NAME"
