import { serveTasks } from "@metafactor/bus";
import { faultInjectionTask, reverseTask, stepTask, sumTask } from "./workflows";

export default serveTasks([stepTask, sumTask, reverseTask, faultInjectionTask]);
