import { fillOrder } from "../../contracts/spec/skeletons/skeleton.ts";
import { answer } from "./answering.ts";

await answer(fillOrder);
