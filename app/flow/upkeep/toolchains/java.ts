import { hostsAfter, step, type Ecosystem, type Project, type Toolchain } from "./project.ts";

const SETUP_JAVA = "actions/setup-java@dded0888837ed1f317902acf8a20df0ad188d165 # v5.0.0";

const GRADLE_FILES = ["build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];

/** Gradle's distributions are releases on GitHub, to which its own host redirects. */
const WRAPPER_HOSTS = ["services.gradle.org", "github.com", "release-assets.githubusercontent.com"];

/** Gradle asks for exactly the JDK of its toolchain. */
const TOOLCHAIN = /(?:JavaLanguageVersion\.of|jvmToolchain)\(\s*(\d+)/;
const TARGET =
  /(?:<(?:java\.version|maven\.compiler\.(?:release|source)|release)>|sourceCompatibility\W+(?:JavaVersion\.VERSION_)?)(?:1[._])?(\d+)/;
const LONG_TERM_RELEASES = [17, 21, 25];

export const java: Ecosystem = {
  files: ["pom.xml", ...GRADLE_FILES],
  propose(project) {
    const isMaven = project.find("pom.xml") && !project.find("gradlew");
    if (!isMaven && !project.find(...GRADLE_FILES)) return {};
    const build = isMaven ? project.text("pom.xml") : project.text(...GRADLE_FILES);
    const target = Number(TARGET.exec(build)?.[1] ?? 21);
    const version =
      TOOLCHAIN.exec(build)?.[1] ?? LONG_TERM_RELEASES.find((one) => one >= target) ?? target;
    return {
      ...(isMaven ? maven : gradle)(project, build),
      steps: [step(SETUP_JAVA, { distribution: "temurin", "java-version": String(version) })],
    };
  },
};

function maven(project: Project, pom: string): Partial<Toolchain> {
  const mvn = `${project.find("mvnw") && project.find(".mvn") ? "./mvnw" : "mvn"} -B -ntp`;
  const repositories = pom.match(/<(pluginR|r)epositories>[\s\S]*?<\/\w+epositories>/g) ?? [];
  // `verify` would also sign, or start containers, in many projects.
  return { gate: [`${mvn} test`], hosts: hostsAfter(/<url>\s*/, repositories.join("")) };
}

function gradle(project: Project, build: string): Partial<Toolchain> {
  const hasWrapper = project.find("gradlew");
  return {
    gate: [`${hasWrapper ? "./gradlew" : "gradle"} --no-daemon check`],
    hosts: [
      ...(hasWrapper ? WRAPPER_HOSTS : []),
      ...(/\bgoogle\s*[({]/.test(build) ? ["dl.google.com"] : []),
      ...hostsAfter(
        /\bmaven\s*[({]\s*(?:url\s*=?\s*)?(?:uri)?\(?["']/,
        build.replace(/^publishing\s*\{[\s\S]*?^\}/gm, ""),
      ),
    ],
  };
}
