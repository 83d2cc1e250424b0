// Dolos's ranking of the given files, as JSON. Run from a folder that has its node_modules.
import process from "node:process";
import { Dolos } from "@dodona/dolos-lib";

const report = await new Dolos({ language: "python" }).analyzePaths(process.argv.slice(2));
console.log(JSON.stringify(report.allPairs().map((p) => [p.similarity, p.leftFile.path, p.rightFile.path])));
