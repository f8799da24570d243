/* A small ECU's share of the memory of Arm's MPS2 board with the AN386 image. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 256K
    RAM   : ORIGIN = 0x20000000, LENGTH = 64K
}
